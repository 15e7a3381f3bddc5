/* Throttles the frequent MPI calls of a site where they are always tiny: all are counted, and a
 * random sample is timed.
 *
 * Any of them may turn out to be a wait. An untimed call that is open when the coarse clock moves
 * is looked at closer, and a long one is about as likely to be so as it is long. So some period's
 * worth of waiting goes unseen before the site is timed in full again. That is the site's debt, and
 * it is throttled anew only when its time dwarfs the sum of its debts. */
#pragma once

#include "agent/core/coarse.h"
#include "agent/core/throttle.h"

/* One thread's. */
struct pacer {
    uint64_t read_at;       /* its latest reading of the clock */
    uint64_t beat, beat_at; /* the coarse clock's latest value that it has seen, and when */
    struct map trials;      /* by a row's id */
};

/* It comes first in the MPI layer's part of a thread. */
ALWAYS_INLINE struct pacer *pacer_of(struct thread *thread)
{
    return (struct pacer *)(thread + 1);
}

/* Calls above this many ticks are too long to be estimated from a sample. */
extern uint64_t pace_long_ticks __attribute__((visibility("hidden")));

void pace_review(struct thread *thread, struct arena_path *path, uint64_t ticks);
void pace_count_at_beat(struct thread *thread, struct arena_path *path, uint64_t beat);

/* After each timed call. */
ALWAYS_INLINE void pace_follow(struct thread *thread, struct arena_path *path, uint64_t ticks)
{
    if (unlikely(path->calls >= path->review_at) ||
        unlikely(ticks > load_relaxed(&pace_long_ticks)))
        pace_review(thread, path, ticks);
}

/* True if the next call needs no timing. The first of each beat does, so `read_at` is never older
 * than a period, and calls that have become rare are all timed. */
ALWAYS_INLINE bool pace_spares(const struct pacer *pacer, const struct arena_path *path)
{
    return likely(throttle_spares(path)) && likely(coarse_beat(coarse.words) == pacer->beat);
}

ALWAYS_INLINE void pace_close_untimed(struct arena_path *path)
{
    arena_update_begin(&path->sequence);
    path->extras.untimed_calls++;
    path->opened = 0;
    arena_update_end(&path->sequence);
}

/* Counts the row's open call, which began during `beat`. */
ALWAYS_INLINE void pace_count_untimed(struct thread *thread, struct arena_path *path, uint64_t beat)
{
    if (likely(coarse_beat(coarse.words) == beat))
        pace_close_untimed(path);
    else
        pace_count_at_beat(thread, path, beat);
}
