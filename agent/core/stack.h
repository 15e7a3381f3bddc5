/* Opens and closes the regions of probes. The thread must be claimed, as agent/api/probe.h does.
 *
 * A region has one open row at most in a thread. Entering it again, directly or not, is counted on
 * that row as recursion, so rows are bounded and inclusive time is counted once. */
#pragma once

#include "agent/core/throttle.h"
#include "agent/trace/stream.h"

/* With the tables' lock held: gives a thread its frames, its memo and its table of rows. */
bool stack_start(struct thread *thread);

/* Opens any region in any state. `entrance.probe` becomes the call site of a new row. */
void stack_open(struct thread *thread, struct region *region, const struct entrance *entrance);

/* Closes the top frame, or one of its repeats, whatever its kind. */
void stack_close(struct thread *thread);

/* The same for one of the kind FRAME_TIMED, whose call ended at `ticks`. */
void stack_close_at(struct thread *thread, uint64_t ticks);

/* Takes the top frame off, with its repeats. Its time so far is kept, and its call is not counted
 * until stack_resume has put it on again, beneath another parent, and it has been closed. */
struct frame stack_suspend(struct thread *thread);
void stack_resume(struct thread *thread, const struct frame *frame);

/* The region's row beneath the current one, made if need be. NULL if there is no room. */
struct arena_path *stack_row(struct thread *thread, struct region *region, uintptr_t site);

/* False if there is no room for one more frame, and none can be made. */
bool stack_make_room(struct thread *thread);

/* True while the stack is full, and its top frame stands for all that lies deeper. */
bool stack_overflows(const struct thread *thread);

/* The row that the region used last, if that is the one to open now; else NULL. */
ALWAYS_INLINE struct arena_path *stack_usual_row(const struct thread *thread,
                                                 const struct region *region)
{
    struct arena_path *path = thread->rows[load_relaxed(&region->id)];
    return likely(path && path->parent == thread->current->id && !path->opened &&
                  thread->frames.top < thread->frames.last)
               ? path
               : NULL;
}

/* The same for a region with several callers: its closed row beneath this one, if it has one. */
ALWAYS_INLINE struct arena_path *stack_known_row(struct thread *thread, const struct region *region)
{
    uint32_t id = load_relaxed(&region->id);
    struct arena_path *path = thread->rows[id];
    if (unlikely(!path || path->opened || thread->frames.top >= thread->frames.last))
        return NULL;
    if (likely(path->parent == thread->current->id))
        return path;
    path = path_look_up(thread, id, 0);
    return path == &path_vacant ? NULL : (thread->rows[id] = path);
}

/* There must be room. The frame is whole before it is on the stack, since a signal handler that
 * leaves by longjmp can stop a probe at any instruction. */
ALWAYS_INLINE struct frame *stack_push(struct thread *thread, struct region *region,
                                       struct arena_path *path, enum frame_kind kind,
                                       struct entrance entrance)
{
    struct frame *frame = thread->frames.top + 1;
    frame->region = region;
    frame->path = path;
    frame->parent = thread->current;
    frame->entrance = entrance;
    frame->kind = kind;
    __atomic_signal_fence(__ATOMIC_RELEASE);
    thread->frames.top = frame;
    thread->current = path;
    return frame;
}

ALWAYS_INLINE void stack_pop(struct thread *thread, struct frame *frame)
{
    thread->current = frame->parent;
    thread->frames.top = frame - 1;
}

ALWAYS_INLINE void stack_open_at(struct thread *thread, struct region *region,
                                 struct arena_path *path, struct entrance entrance, uint64_t now)
{
    stack_push(thread, region, path, FRAME_TIMED, entrance);
    store_release(&path->opened, now);
}

ALWAYS_INLINE void stack_open_timed(struct thread *thread, struct region *region,
                                    struct arena_path *path, struct entrance entrance)
{
    stack_open_at(thread, region, path, entrance, clock_ticks());
}

/* For a row that is spared, and a beat other than 0. */
ALWAYS_INLINE void stack_open_untimed(struct thread *thread, struct region *region,
                                      struct arena_path *path, struct entrance entrance,
                                      uint64_t beat)
{
    stack_push(thread, region, path, FRAME_UNTIMED, entrance);
    store_release(&path->opened, beat);
}

/* Returns the call's ticks. */
ALWAYS_INLINE uint64_t stack_close_counted(struct thread *thread, struct frame *frame, uint64_t now)
{
    uint64_t ticks = path_count_call(frame->path, now - frame->path->opened);
    stack_pop(thread, frame);
    return ticks;
}

ALWAYS_INLINE void stack_close_timed(struct thread *thread, struct frame *frame)
{
    stack_close_counted(thread, frame, clock_ticks());
}

/* For a thread whose stream is inline. */
ALWAYS_INLINE void stack_open_traced(struct thread *thread, struct region *region,
                                     struct arena_path *path, struct entrance entrance,
                                     uint64_t now)
{
    stack_open_at(thread, region, path, entrance, now);
    stream_add_inline(thread->stream, POOL_ENTER, path, now);
}

ALWAYS_INLINE uint64_t stack_close_traced(struct thread *thread, struct frame *frame, uint64_t now)
{
    struct arena_path *path = frame->path;
    uint64_t ticks = stack_close_counted(thread, frame, now);
    stream_add_inline(thread->stream, POOL_LEAVE, path, now);
    return ticks;
}

/* A call that is left out, or is made by its own function, reads no clock and leaves the current
 * row as it is. False, with nothing done, for any other call. */
ALWAYS_INLINE bool stack_try_open_passive(struct thread *thread, struct region *region,
                                          struct entrance entrance)
{
    struct arena_path *path = thread->current;
    if (thread->frames.top >= thread->frames.last ||
        !(region->left_out || (thread->rows[load_relaxed(&region->id)] == path && !thread->stream)))
        return false;
    if (!region->left_out) {
        arena_update_begin(&path->sequence);
        store_relaxed(&path->extras.recursions, path->extras.recursions + 1);
        store_relaxed(&path->extras.recursive_subrs, path->extras.recursive_subrs + 1);
        arena_update_end(&path->sequence);
    }
    thread->frames.top[1].repeats = 0;
    stack_push(thread, region, path, region->left_out ? FRAME_LEFT_OUT : FRAME_REENTERED, entrance);
    return true;
}

/* True if the top frame is the region's, and no MPI call beneath it has been left open. */
ALWAYS_INLINE bool stack_is_in(const struct thread *thread, const struct region *region)
{
    return thread->frames.top->region == region && thread->frames.top->path == thread->current;
}
