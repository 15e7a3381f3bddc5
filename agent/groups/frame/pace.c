#include "agent/groups/frame/pace.h"

#include <sys/param.h>

#include "agent/core/coarse.h"
#include "agent/trace/stream.h"

#define SHORT_CALL_NS 1000
#define LONG_SAMPLE_NS 50000

static void judge(struct thread *thread, struct arena_path *path)
{
    if (!path->sample_at && (!watch_is_on() || path->calls > THROTTLE_WATCHED_CALLS) &&
        coarse_start() &&
        path->ticks / (path->calls + path->extras.untimed_calls) <=
            coarse_ticks_of(SHORT_CALL_NS)) {
        thread->beat.words = coarse.words;
        throttle_plan_sample(thread, path, THROTTLE_GAP);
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
        stack_open_untimed(thread, region, path, entrance, thread->beat.seen_at);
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
        throttle_plan_sample(thread, path, THROTTLE_GAP);
        stack_push(thread, region, path, FRAME_SAMPLE, entrance);
        store_release(&path->opened, throttle_clock());
    }
}

static void close_sample(struct arena_path *path, uint64_t now)
{
    uint64_t ticks = path_count_call(path, now - path->opened);
    if (ticks > coarse_ticks_of(LONG_SAMPLE_NS)) {
        throttle_stop(path);
    } else {
        throttle_add_sample(path, ticks);
    }
}

/* The call began within one period from `opened`: at its middle, for all that is known. */
static void close_untimed(struct arena_path *path, uint64_t now)
{
    uint64_t at_most = now - MIN(now, path->opened), period = coarse_ticks_of(coarse.period_ns);
    throttle_finish_untimed(path);
    if (at_most > period + coarse_ticks_of(COARSE_LATE_NS))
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
