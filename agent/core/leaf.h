/* The cheapest way to count a call: a throttled function that calls no other probe gets no frame.
 *
 * Its entry leaves the thread claimed, with `leaf` set, and its exit only counts. Should anything
 * else come between the two, that finds the claim, and gives the function its frame after all. */
#pragma once

#include "agent/core/throttle.h"

/* With the thread claimed: lets later calls like this one be leaves, until the next beat. */
void leaf_remember(struct thread *thread, const struct note *note, struct arena_path *path,
                   uint64_t beat);

/* If the thread is in a leaf, makes that an ordinary open call, and ends the claim. */
void leaf_give_frame(struct thread *thread);

/* Rows and functions lie 64 and 16 bytes apart at least. */
ALWAYS_INLINE struct leaf *leaf_slot(struct thread *thread, uintptr_t probe)
{
    size_t offset =
        ((uintptr_t)thread->current + probe * 4) & (sizeof thread->leaves - sizeof(struct leaf));
    return (struct leaf *)((char *)thread->leaves + offset);
}

/* With the thread claimed at `entrance.stack`. On success the claim stays. */
ALWAYS_INLINE bool leaf_try_open(struct thread *thread, struct entrance entrance)
{
    struct leaf *leaf = leaf_slot(thread, entrance.probe);
    if (unlikely(leaf->probe != entrance.probe || leaf->parent != thread->current ||
                 leaf->beat != load_relaxed(&throttle_beat) || entrance.stack > leaf->stack_limit ||
                 !throttle_spares(leaf->path)))
        return false;
    leaf->caller = entrance.caller;
    __atomic_signal_fence(__ATOMIC_RELEASE);
    thread->leaf = leaf;
    return true;
}

/* For the function at `address`. On success the claim is ended. */
ALWAYS_INLINE bool leaf_try_close(struct thread *thread, uintptr_t address)
{
    const struct leaf *leaf = thread->leaf;
    if (unlikely(!leaf || leaf->function != address || leaf->beat != load_relaxed(&throttle_beat)))
        return false;
    thread->leaf = NULL;
    __atomic_signal_fence(__ATOMIC_SEQ_CST);
    if (unlikely(!thread->busy))
        return false; /* a signal handler has just given it a frame */
    throttle_count_untimed(leaf->path);
    __atomic_signal_fence(__ATOMIC_SEQ_CST);
    thread->busy = 0;
    return true;
}
