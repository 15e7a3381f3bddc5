#include "agent/groups/frame/pace.h"

#include <sys/param.h>

#include "agent/core/self.h"
#include "agent/groups/frame/beat.h"
#include "agent/trace/stream.h"
#include "agent/trace/trace.h"

#define SHORT_CALL_NS 1000
#define LONG_SAMPLE_NS 50000
#define LATE_BEAT_NS 200000 /* the kernel's tick is not quite punctual */

static enum {
    UNDECIDED,
    ALLOWED,
    REFUSED
} permission;
static struct beat beat;
static uint64_t ticks_per_ms;

static uint64_t ticks_of(uint64_t ns)
{
    return ns * ticks_per_ms / 1000000;
}

static uint64_t measure_ticks_per_ms(void)
{
    struct stamp from = self.start, to = clock_stamp(tables.use_counter);
    uint64_t us = (to.monotonic_ns - from.monotonic_ns) / 1000;
    return (uint64_t)((unsigned __int128)(to.ticks - from.ticks) * 1000 / MAX(us, 1));
}

static bool is_allowed(void)
{
    if (load_acquire(&permission) == UNDECIDED) {
        QUIET;
        bool is_wanted = !trace_is_wanted && self_switch("PERFD_THROTTLE", true);
        tables_lock();
        if (permission == UNDECIDED) {
            ticks_per_ms = measure_ticks_per_ms();
            store_release(&permission, is_wanted && beat_find(&beat) ? ALLOWED : REFUSED);
        }
        tables_unlock();
    }
    return permission == ALLOWED;
}

static void judge(struct thread *thread, struct arena_path *path)
{
    if (!path->sample_at && (!watch_is_on() || path->calls > THROTTLE_WATCHED_CALLS) &&
        is_allowed() &&
        path->ticks / (path->calls + path->extras.untimed_calls) <= ticks_of(SHORT_CALL_NS)) {
        thread->beat.words = beat.words;
        throttle_plan_sample(thread, path);
    }
}

/* Lets the next calls from the site be leaves, unless too many have turned out to be none. */
static void offer_leaf(struct thread *thread, struct region *region, struct arena_path *path,
                       uintptr_t site)
{
    bool is_likely = leaf_is_likely(path) || path->late_frames <= path->calls / THROTTLE_PERIOD;
    *shortcut_slot(thread, site) = (struct shortcut){
        .probe = is_likely ? site : 0, .parent = thread->current, .path = path, .region = region};
}

void pace_open(struct thread *thread, struct region *region, struct arena_path *path,
               struct entrance entrance)
{
    bool is_new_beat = path->sample_at && traced_beat(thread) != thread->beat.seen;
    if (throttle_spares(path) && !is_new_beat) {
        throttle_open_untimed(thread, region, path, entrance, thread->beat.seen_at);
        return;
    }
    watch_path(thread, WATCH_OPEN, path);
    offer_leaf(thread, region, path, entrance.probe);
    if (!path->sample_at) {
        stack_open_timed(thread, region, path, entrance);
        stream_path(thread, POOL_ENTER, path, path->opened);
    } else if (is_new_beat) {
        /* The first call of each beat is timed, and so are all of a row whose calls become rare. */
        thread->beat.seen = traced_beat(thread);
        stack_open_timed(thread, region, path, entrance);
        thread->beat.seen_at = path->opened;
    } else {
        throttle_plan_sample(thread, path);
        stack_push(thread, region, path, FRAME_SAMPLE, entrance);
        store_release(&path->opened, throttle_clock());
    }
}

static void close_sample(struct arena_path *path, uint64_t now)
{
    uint64_t ticks = path_count_call(path, now - path->opened);
    if (ticks > ticks_of(LONG_SAMPLE_NS)) {
        throttle_stop(path);
    } else {
        path_add(path, &path->extras.samples, 1);
        path_add(path, &path->extras.sample_ticks, ticks);
    }
}

/* The call began within one period from `opened`: at its middle, for all that is known. */
static void close_untimed(struct arena_path *path, uint64_t now)
{
    uint64_t at_most = now - MIN(now, path->opened), period = ticks_of(beat.period_ns);
    throttle_finish_untimed(path);
    if (at_most > period + ticks_of(LATE_BEAT_NS))
        throttle_add_long_call(path, at_most - period / 2);
}

void pace_close(struct thread *thread, uint64_t now)
{
    struct frame *frame = thread->frames.top;
    struct arena_path *path = frame->path;
    if (frame->kind == FRAME_SAMPLE) {
        close_sample(path, now);
        watch_path(thread, WATCH_CLOSE, path);
    } else if (frame->kind == FRAME_UNTIMED) {
        close_untimed(path, now);
    } else {
        bool is_due = frame->kind == FRAME_TIMED && (path->calls + 1) % THROTTLE_PERIOD == 0;
        stack_close(thread);
        if (is_due && !frame->region->runs_program) {
            judge(thread, path);
            offer_leaf(thread, frame->region, path, frame->entrance.probe);
        }
        return;
    }
    stack_pop(thread, frame);
}
