/* A traced call on its way through a wrapper. Most wrappers are rows of calls.txt; by hand, one is:
 *
 *     TRACED_REGION(open_region, "open", "sysio");
 *     NEXT_OF(open);
 *
 *     EXPORT int open(const char *file, int flags, ...)
 *     {
 *         TRACED_UNWINDS;
 *         struct traced call = traced_begin(&open_region, TRACED_ORIGIN);
 *         int result = NEXT(open)(file, flags, mode);
 *         traced_end(&call);
 *         return result;
 *     }
 *
 * The call is a frame on the thread's stack of regions, so one that is left without its end is
 * closed by what comes next. Nothing here changes errno or the floating-point flags. */
#pragma once

#include "agent/core/coarse.h"
#include "agent/core/next.h"
#include "agent/core/quiet.h"
#include "agent/core/shortcut.h"

/* Further arguments set the flags of struct region, such as `.hides_calls = true`. Wrappers that
 * reports are to show under one name share a region. */
#define TRACED_REGION(variable, its_name, its_group, ...) \
    static struct region variable = {                     \
        .name = its_name, .group = its_group, .is_traced = true, __VA_ARGS__}

/* The wrapper's place on the machine's stack, and the address that names the call site. */
struct traced_origin {
    uintptr_t stack, site;
};

/* Use these in the exported function itself. A site is an address right after a call. */
#define TRACED_ORIGIN TRACED_ORIGIN_AT((uintptr_t)__builtin_return_address(0))
#define TRACED_ORIGIN_AT(site) ((struct traced_origin){(uintptr_t)__builtin_dwarf_cfa(), site})

enum traced_state {
    TRACED_OFF,    /* the process does not record, or is a child of vfork */
    TRACED_OWN,    /* perfd has made the call */
    TRACED_HIDDEN, /* it is part of an MPI call, or of one that hides its calls */
    TRACED_OPEN,   /* it has a row of its own */
};

struct traced {
    enum traced_state state;
    /* Its row; for a hidden call, that of the one which it is part of; else NULL. The row is this
     * thread's to update, also after the end. Its `id` is what tallies take. */
    struct arena_path *path;

    uintptr_t stack;
    uint64_t beat;
};

/* The rare ways of the functions below. `now` is 0 if the counter has not been read. */
EXPORT void perfd_traced_begin(struct traced *call, struct region *region,
                               struct traced_origin origin);
EXPORT void perfd_traced_end(struct arena_path *path, uintptr_t stack, uint64_t now);

/* Where the thread is, without beginning a call: as for a hidden one, `path` is the row that is
 * open. The state is TRACED_OPEN if a call would get a row. */
EXPORT struct traced perfd_traced_where(struct traced_origin origin);

/* The clock of rows and tallies, while the process records. */
EXPORT uint64_t perfd_traced_clock(void);

/* The agent's one lock, for rare work. Its holder takes no signal, and its calls are perfd's own.
 * OWN_CALLS, of agent/core/quiet.h, does the latter alone, and costs next to nothing. */
EXPORT void perfd_traced_lock(void);
EXPORT void perfd_traced_unlock(void);

/* With that lock held: as memory_take, of agent/core/memory.h. */
EXPORT void *perfd_traced_memory(size_t size);

/* Changes every few milliseconds. */
ALWAYS_INLINE uint64_t traced_beat(const struct thread *thread)
{
    return coarse_beat(thread->beat.words);
}

/* A call that follows from the same function finds the frame deeper than itself, and so dead. */
ALWAYS_INLINE struct entrance traced_entrance(struct traced_origin origin)
{
    return (struct entrance){.stack = origin.stack - sizeof(void *), .probe = origin.site};
}

ALWAYS_INLINE void traced_claim(struct thread *thread, uintptr_t stack)
{
    __atomic_signal_fence(__ATOMIC_SEQ_CST);
    thread->busy = stack;
    __atomic_signal_fence(__ATOMIC_SEQ_CST);
}

/* path_look_up for a library that cannot see path_vacant. NULL if there is no such row. */
ALWAYS_INLINE struct arena_path *traced_look_up(const struct thread *thread, uint32_t region,
                                                uintptr_t site)
{
    uint32_t parent = thread->current->id;
    uint32_t at = path_hash(parent, region, site);
    struct arena_path *path = thread->index[at & thread->index_mask];
    while (unlikely(path->caller != site) || unlikely(path->parent != parent) ||
           unlikely(path->region != region)) {
        if (!path->region)
            return NULL;
        path = thread->index[++at & thread->index_mask];
    }
    return path;
}

/* stack_push, field by field: a copy of the whole entrance would stall on its own stores. */
ALWAYS_INLINE void traced_push(struct thread *thread, struct frame *frame, struct region *region,
                               const struct traced *call, enum frame_kind kind, uintptr_t site)
{
    frame->region = region;
    frame->path = call->path;
    frame->parent = thread->current;
    frame->entrance.stack = call->stack - sizeof(void *);
    frame->entrance.caller = 0;
    frame->entrance.probe = site;
    frame->kind = kind;
    __atomic_signal_fence(__ATOMIC_RELEASE);
    thread->frames.top = frame;
    thread->current = call->path;
}

ALWAYS_INLINE bool traced_leaf_fits(const struct thread *thread, const struct shortcut *leaf,
                                    const struct region *region, struct traced_origin origin)
{
    return shortcut_fits(thread, leaf, origin.site) && likely(leaf->region == region) &&
           likely(leaf->path->caller == origin.site) &&
           likely(origin.stack <= thread->frames.top->entrance.stack);
}

/* A throttled call is a leaf, as in shortcut.h: it gets no frame unless something happens inside
 * it. The thread must be claimed, and stays so on success. */
ALWAYS_INLINE bool traced_try_leaf(struct traced *call, struct thread *thread,
                                   const struct region *region, struct traced_origin origin)
{
    struct shortcut *leaf = shortcut_slot(thread, origin.site);
    if (unlikely(!traced_leaf_fits(thread, leaf, region, origin)))
        return false;
    struct arena_path *path = leaf->path;
    *call = (struct traced){TRACED_OPEN, path, origin.stack, thread->beat.seen};
    if (unlikely(!throttle_spares(path) || traced_beat(thread) != call->beat))
        return false;
    store_release(&path->opened, thread->beat.seen_at);
    __atomic_signal_fence(__ATOMIC_RELEASE);
    thread->leaf = leaf;
    return true;
}

/* Takes the leaf off, unless something inside the call has given it a frame. */
ALWAYS_INLINE bool traced_take_leaf(struct thread *thread, const struct arena_path *path)
{
    if (unlikely(!thread->leaf) || unlikely(thread->leaf->path != path))
        return false;
    thread->leaf = NULL;
    __atomic_signal_fence(__ATOMIC_SEQ_CST);
    return likely(thread->busy);
}

/* On success the claim is ended. Only the innermost call can be a leaf. */
ALWAYS_INLINE bool traced_try_end_leaf(const struct traced *call, struct thread *thread)
{
    if (unlikely(!thread->leaf || traced_beat(thread) != call->beat) ||
        !traced_take_leaf(thread, call->path))
        return false;
    throttle_finish_untimed(call->path);
    traced_claim(thread, 0);
    return true;
}

ALWAYS_INLINE bool traced_try_begin(struct traced *call, struct thread *thread,
                                    struct region *region, struct traced_origin origin)
{
    struct arena_path *path = traced_look_up(thread, load_relaxed(&region->id), origin.site);
    struct frame *top = thread->frames.top;
    if (unlikely(!path || origin.stack > top->entrance.stack || top >= thread->frames.last))
        return false;
    *call = (struct traced){TRACED_OPEN, path, origin.stack, thread->beat.seen};
    if (unlikely(throttle_spares(path))) {
        if (unlikely(traced_beat(thread) != call->beat))
            return false;
        traced_push(thread, top + 1, region, call, FRAME_UNTIMED, origin.site);
        store_release(&path->opened, thread->beat.seen_at);
        return true;
    }
    if (unlikely(path->sample_at))
        return false;
    uint64_t now = clock_counter(); /* the CPU stores the frame while it waits for this */
    traced_push(thread, top + 1, region, call, FRAME_TIMED, origin.site);
    store_release(&path->opened, now);
    return true;
}

ALWAYS_INLINE struct traced traced_begin(struct region *region, struct traced_origin origin)
{
    struct traced call;
    struct thread *thread = perfd_thread_traced;
    if (likely(thread && !(thread->busy | thread->inside))) {
        traced_claim(thread, traced_entrance(origin).stack);
        if (likely(traced_try_leaf(&call, thread, region, origin)))
            return call;
        bool done = traced_try_begin(&call, thread, region, origin);
        traced_claim(thread, 0);
        if (likely(done))
            return call;
    }
    struct traced slow; /* apart, so that `call` can stay in registers */
    perfd_traced_begin(&slow, region, origin);
    return (struct traced){slow.state, slow.path, origin.stack, slow.beat};
}

ALWAYS_INLINE bool traced_try_end(const struct traced *call, struct thread *thread)
{
    struct frame *top = thread->frames.top;
    struct arena_path *path = call->path;
    if (unlikely(top->path != path || thread->current != path))
        return false;
    if (unlikely(top->kind == FRAME_UNTIMED) && likely(traced_beat(thread) == call->beat))
        throttle_finish_untimed(path);
    else if (likely(top->kind == FRAME_TIMED && (path->calls + 1) % THROTTLE_PERIOD))
        path_count_call(path, clock_counter() - path->opened);
    else
        return false;
    stack_pop(thread, top);
    return true;
}

/* For a call in any state. */
ALWAYS_INLINE void traced_end(const struct traced *call)
{
    if (unlikely(call->state != TRACED_OPEN))
        return;
    struct thread *thread = perfd_thread_traced;
    if (likely(thread && traced_try_end_leaf(call, thread)))
        return;
    if (likely(thread && !thread->busy)) {
        traced_claim(thread, call->stack);
        bool done = traced_try_end(call, thread);
        traced_claim(thread, 0);
        if (likely(done))
            return;
    }
    /* The sooner a sample's clock is read, the less of ours it holds. */
    perfd_traced_end(call->path, call->stack, thread ? (throttle_fence(), clock_counter()) : 0);
}

/* The same two, out of line. */
static NOINLINE __attribute__((unused)) struct traced
traced_begin_plainly(struct region *region, struct traced_origin origin)
{
    return traced_begin(region, origin);
}

static NOINLINE __attribute__((unused)) void traced_end_plainly(const struct traced *call)
{
    traced_end(call);
}

/* In a wrapper, has its call closed at once if an exception or cancellation passes through. It is
 * the function's personality, since a cleanup would make the program load the unwinder's library.
 */
#define TRACED_UNWINDS __asm__ volatile(".cfi_personality 0x1b, traced_personality")

/* What reports show as the call's bytes. It does nothing for a call without a row of its own. */
ALWAYS_INLINE void traced_add_bytes(const struct traced *call, uint64_t bytes)
{
    if (likely(call->state == TRACED_OPEN))
        path_add(call->path, &call->path->bytes, bytes);
}
