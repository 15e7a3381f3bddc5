/* Throttling: a function that is called very often for a very short time is counted on each call,
 * but timed only on a random sample of them.
 *
 * A sample would miss the rare long call. So while such calls come fast, the flusher stores the
 * time in a word every few milliseconds: the beat. An untimed call notes the beat instead of the
 * clock, and looks closer if it has moved by the call's end. */
#pragma once

#include "agent/core/path.h"

/* A row is judged each time that so many more of its calls have been timed. */
#define THROTTLE_PERIOD 65536

/* The mean number of calls from one sample to the next. */
#define THROTTLE_GAP 256

/* Watchers see so many calls of a row before they miss any. */
#define THROTTLE_WATCHED_CALLS (1 << 20)

/* 0 while it stands still, and then every call is timed. */
extern uint64_t throttle_beat __attribute__((visibility("hidden")));

/* Until this, and again after fork, nothing is throttled. */
void throttle_allow(bool allowed);
void throttle_forbid(void);

/* The flusher's part. Returns the milliseconds until it is due again, or 0 if it can rest. */
int throttle_advance_beat(void);

/* Ends all that was remembered of leaves. */
void throttle_skip_beat(void);

/* Throttles the row if its calls have been short. */
void throttle_judge(struct thread *thread, struct arena_path *path);

/* For a frame that is a sample, or untimed. */
void throttle_close(struct thread *thread, const struct frame *frame);

/* Sets when the row's next sample is due, which starts its throttling; and ends that. */
void throttle_plan_sample(struct thread *thread, struct arena_path *path, uint32_t mean_gap);
void throttle_stop(struct arena_path *path);

/* For an untimed call that has turned out long. It ends the throttling. */
void throttle_add_long_call(struct arena_path *path, uint64_t ticks);

/* The clock for a sample. A plain read overtakes the instructions before it, and would give much of
 * a tiny function's time to the untimed calls that follow. */
ALWAYS_INLINE void throttle_fence(void)
{
#if defined(__x86_64__)
    __builtin_ia32_lfence();
#elif defined(__aarch64__)
    __asm__ volatile("isb");
#endif
}

ALWAYS_INLINE uint64_t throttle_clock(void)
{
    throttle_fence();
    return clock_ticks();
}

/* Counts the row's open sample, which ended at `end`. */
void throttle_finish_sample(struct thread *thread, struct arena_path *path, uint64_t end);

/* True if the row is throttled, and no sample is due. */
ALWAYS_INLINE bool throttle_spares(const struct arena_path *path)
{
    return path->extras.untimed_calls < path->sample_at;
}

/* For a timed call that is to stand for untimed ones too. */
ALWAYS_INLINE void throttle_add_sample(struct arena_path *path, uint64_t ticks)
{
    arena_update_begin(&path->sequence);
    path->extras.samples++;
    path->extras.sample_ticks += ticks;
    arena_update_end(&path->sequence);
}

ALWAYS_INLINE void throttle_count_untimed(struct arena_path *path)
{
    store_relaxed(&path->extras.untimed_calls, path->extras.untimed_calls + 1);
}

ALWAYS_INLINE void throttle_finish_untimed(struct arena_path *path)
{
    throttle_count_untimed(path);
    store_relaxed(&path->opened, 0);
}
