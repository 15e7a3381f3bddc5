/* The usual calls of instrumented functions, by one look into a small cache.
 *
 * The cheapest is a leaf: a throttled function that calls no other probe gets no frame. Its entry
 * leaves the thread claimed, with `leaf` set, and its exit only counts. Should anything else come
 * between the two, that finds the claim, and gives the function its frame after all. */
#pragma once

#include "agent/core/stack.h"

/* If the thread is in a leaf, makes that an ordinary open call, and ends the claim. */
void leaf_give_frame(struct thread *thread);

/* Rows and functions lie 64 and 16 bytes apart at least. */
ALWAYS_INLINE struct shortcut *shortcut_slot(struct thread *thread, uintptr_t probe)
{
    size_t offset = ((uintptr_t)thread->current + probe * 4) &
                    (sizeof thread->shortcuts - sizeof(struct shortcut));
    return (struct shortcut *)((char *)thread->shortcuts + offset);
}

ALWAYS_INLINE bool shortcut_fits(const struct thread *thread, const struct shortcut *shortcut,
                                 uintptr_t probe)
{
    return likely(shortcut->probe == probe && shortcut->parent == thread->current);
}

/* With the thread claimed, and before the call is opened: lets later calls like it be timed by the
 * shortcut, or, for any other `beat`, be leaves while that lasts. */
ALWAYS_INLINE void shortcut_make(struct thread *thread, const struct note *note,
                                 struct arena_path *path, uint64_t beat)
{
    struct shortcut *shortcut = shortcut_slot(thread, note->address);
    shortcut->probe = note->address;
    shortcut->function = note->region->function;
    shortcut->parent = thread->current;
    shortcut->beat = beat;
    if (beat == SHORTCUT_TIMED)
        shortcut->reach = note->reach;
    else
        shortcut->stack_limit = thread->frames.top->entrance.stack - note->reach;
    shortcut->path = path;
    shortcut->region = note->region;
}

/* For a shortcut that fits, with the thread claimed. False, with nothing done, if it is no use. */
ALWAYS_INLINE bool shortcut_try_open_timed(struct thread *thread, const struct shortcut *shortcut,
                                           uintptr_t address, struct entrance entrance)
{
    struct arena_path *path = shortcut->path;
    if (unlikely(shortcut->beat != SHORTCUT_TIMED || path->sample_at))
        return false;
    uint64_t now = clock_counter(); /* the CPU does the other checks while it waits for this */
    struct arena_path **last_used = &thread->rows[path->region];
    const struct frame *top = thread->frames.top;
    if (unlikely(load_relaxed(&shortcut->region->function) != address || (*last_used)->opened ||
                 entrance.stack + shortcut->reach > top->entrance.stack ||
                 top >= thread->frames.last || !clock_is_inline()))
        return false;
    stack_open_at(thread, shortcut->region, *last_used = path, entrance, now);
    return true;
}

/* A late frame costs more than several leaves save. */
ALWAYS_INLINE bool leaf_is_likely(const struct arena_path *path)
{
    return path->late_frames <= path->extras.untimed_calls / 16;
}

/* For a shortcut that fits, with the thread claimed at `entrance.stack`. On success the claim
 * stays. */
ALWAYS_INLINE bool leaf_try_open(struct thread *thread, struct shortcut *leaf,
                                 struct entrance entrance)
{
    if (unlikely(leaf->beat != load_relaxed(&throttle_beat) || entrance.stack > leaf->stack_limit ||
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
    const struct shortcut *leaf = thread->leaf;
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
