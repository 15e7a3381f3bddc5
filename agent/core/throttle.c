#include "agent/core/throttle.h"

#include <sys/param.h>

#include "agent/core/flusher.h"
#include "agent/core/self.h"
#include "support/cleanup.h"

#define SHORT_CALL_S 1e-6
#define LONG_CALL_S 50e-6 /* more than it takes to lend the core to the flusher */
#define BUSY_GAP_S 1e-3   /* samples that come faster are worth a beat */
#define BEAT_MS 4
#define IDLE_BEATS 25
#define BEAT_NUMBER 0xff /* these bits of the beat count, in place of the clock's */

uint64_t throttle_beat __attribute__((aligned(64)));

static bool is_allowed;
static int beats_left;
static uint64_t long_ticks, busy_ticks, beat_ticks;

void throttle_allow(bool allowed)
{
    store_relaxed(&is_allowed, allowed);
    store_relaxed(&throttle_beat, 0);
}

void throttle_forbid(void)
{
    throttle_allow(false);
}

static void advance(uint64_t beat)
{
    store_relaxed(&throttle_beat, (clock_ticks() & ~BEAT_NUMBER) | ((beat + 1) & BEAT_NUMBER));
}

int throttle_advance_beat(void)
{
    uint64_t beat = load_relaxed(&throttle_beat);
    if (!beat)
        return 0;
    if (__atomic_sub_fetch(&beats_left, 1, __ATOMIC_RELAXED) < 0) {
        store_relaxed(&throttle_beat, 0);
        return 0;
    }
    advance(beat);
    return BEAT_MS;
}

void throttle_skip_beat(void)
{
    uint64_t beat = load_relaxed(&throttle_beat);
    if (beat)
        __atomic_compare_exchange_n(&throttle_beat, &beat, beat + BEAT_NUMBER + 1, false,
                                    __ATOMIC_RELAXED, __ATOMIC_RELAXED);
}

/* Fixed gaps would fall into step with the program's own loops. */
void throttle_plan_sample(struct thread *thread, struct arena_path *path, uint32_t mean_gap)
{
    thread->dice = hash_spread(thread->dice) + 1;
    uint64_t gap = 1 + ((thread->dice >> 32) * (2 * mean_gap - 1) >> 32);
    store_relaxed(&path->sample_at, path->extras.untimed_calls + gap);
}

/* As an update, so that the last of its untimed calls are sent. */
void throttle_stop(struct arena_path *path)
{
    path_add(path, &path->sample_at, -path->sample_at);
}

COLD void throttle_judge(struct thread *thread, struct arena_path *path)
{
    KEEP_ERRNO;
    double tick_s = load_relaxed(&is_allowed) ? self_tick_s() : 0;
    double calls = (double)(path->calls + path->extras.untimed_calls);
    if (tick_s <= 0 || (double)path->ticks * tick_s > calls * SHORT_CALL_S || !flusher_runs() ||
        (watch_is_on() && path->calls <= THROTTLE_WATCHED_CALLS))
        return;
    store_relaxed(&long_ticks, (uint64_t)(LONG_CALL_S / tick_s));
    store_relaxed(&busy_ticks, (uint64_t)(BUSY_GAP_S / tick_s));
    store_relaxed(&beat_ticks, (uint64_t)(BEAT_MS * 1e-3 / tick_s));
    store_relaxed(&beats_left, IDLE_BEATS);
    throttle_plan_sample(thread, path, THROTTLE_GAP);
    if (!load_relaxed(&throttle_beat)) {
        advance(0);
        flusher_wake();
    }
}

/* A long call stands only for itself, as the beat catches the others. */
void throttle_finish_sample(struct thread *thread, struct arena_path *path, uint64_t end)
{
    uint64_t start = path->opened, ticks = end - MIN(start, end);
    path_count_call(path, ticks);
    if (ticks > load_relaxed(&long_ticks)) {
        throttle_stop(path);
    } else {
        throttle_add_sample(path, ticks);
    }
    if (start - thread->sampled_at < load_relaxed(&busy_ticks) &&
        load_relaxed(&beats_left) < IDLE_BEATS)
        store_relaxed(&beats_left, IDLE_BEATS);
    thread->sampled_at = start;
}

/* A call is likely to meet a beat in proportion to its length, so whole beats are a fair measure.
 * Returns 0 for a short call that happened to be open at one. */
static uint64_t ticks_by_beat(uint64_t opened)
{
    uint64_t beat = load_relaxed(&throttle_beat);
    if (!beat) {
        uint64_t ticks = clock_ticks_since(opened);
        return ticks - MIN(ticks, load_relaxed(&beat_ticks) / 2);
    }
    bool is_long =
        ((beat - opened) & BEAT_NUMBER) != 1 || clock_ticks_since(beat) > load_relaxed(&long_ticks);
    return is_long && beat > opened ? beat - opened : 0;
}

void throttle_add_long_call(struct arena_path *path, uint64_t ticks)
{
    path_add(path, &path->ticks, ticks);
    path_add(path, &path->max_ticks, ticks - MIN(ticks, path->max_ticks));
    throttle_stop(path);
}

static void close_untimed(struct arena_path *path)
{
    uint64_t ticks = ticks_by_beat(path->opened);
    throttle_finish_untimed(path);
    if (ticks)
        throttle_add_long_call(path, ticks);
}

void throttle_close(struct thread *thread, const struct frame *frame)
{
    if (frame->kind == FRAME_SAMPLE)
        throttle_finish_sample(thread, frame->path, throttle_clock());
    else
        close_untimed(frame->path);
}
