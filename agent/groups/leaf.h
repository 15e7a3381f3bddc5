/* The usual way through a generated wrapper: a call that is a leaf, timed or not, as in
 * agent/core/shortcut.h. It has few values to keep, so the wrapper saves few registers. For any
 * other call the wrapper jumps to a second function, which does as traced.h says. */
#pragma once

#include "agent/groups/traced.h"

/* In place of a beat. */
#define LEAF_IS_TIMED 0

/* False, with nothing done, if the call cannot be a leaf. */
ALWAYS_INLINE bool traced_begin_leaf(struct traced *call, const struct region *region,
                                     struct traced_origin origin)
{
    struct thread *thread = perfd_thread_traced;
    if (unlikely(!thread) || unlikely(thread->busy | thread->inside))
        return false;
    traced_claim(thread, traced_entrance(origin).stack);
    struct shortcut *leaf = shortcut_slot(thread, origin.site);
    struct arena_path *path = leaf->path;
    *call = (struct traced){.state = TRACED_OPEN, .path = path};
    if (unlikely(!traced_leaf_fits(thread, leaf, region, origin))) {
        traced_claim(thread, 0);
        return false;
    }
    if (likely(throttle_spares(path)) &&
        likely((call->beat = traced_beat(thread)) == thread->beat.seen)) {
        store_release(&path->opened, thread->beat.seen_at);
    } else if (likely(!path->sample_at) && likely((path->calls + 1) % THROTTLE_PERIOD)) {
        call->beat = LEAF_IS_TIMED;
        store_release(&path->opened, clock_counter());
    } else {
        traced_claim(thread, 0);
        return false;
    }
    __atomic_signal_fence(__ATOMIC_RELEASE);
    thread->leaf = leaf;
    return true;
}

/* `stack` is that of the call's origin. */
ALWAYS_INLINE void traced_end_leaf(const struct traced *call, uintptr_t stack)
{
    struct thread *thread = perfd_thread_traced;
    struct arena_path *path = call->path;
    if (likely(thread) && likely(call->beat != LEAF_IS_TIMED)) {
        if (likely(traced_beat(thread) == call->beat) && traced_take_leaf(thread, path)) {
            throttle_finish_untimed(path);
            traced_claim(thread, 0);
            return;
        }
    } else if (likely(thread)) {
        uint64_t now = clock_counter();
        if (traced_take_leaf(thread, path)) {
            path_count_call(path, now - path->opened);
            traced_claim(thread, 0);
            return;
        }
    }
    perfd_traced_end(path, stack, clock_counter());
}
