/* The hot path: find the row for a call, open it, close it. No lock, allocation or system call. */
#pragma once

#include "agent/core/region.h"
#include "agent/core/thread.h"

/* One open call, on its wrapper's stack. */
struct span {
    struct arena_path *path, *parent;
    uint64_t start;
};

/* A thread's index holds this where it has no row. It matches nothing. */
extern struct arena_path path_vacant __attribute__((visibility("hidden")));

/* Never NULL: a full table gives the (other) row, or else the thread's stand-in. */
struct arena_path *path_find_or_add(struct thread *thread, struct region *region, uintptr_t caller);

/* The thread's stand-in, for a call that is to go unrecorded. */
struct arena_path *path_muted(struct thread *thread);

/* A row of this thread that reports count as one with `path`, which another thread writes. */
struct arena_path *path_twin(struct thread *thread, const struct arena_path *path);

/* With the tables' lock held: gives a new thread its index and its own row. */
bool path_start_thread(struct thread *thread, struct region *region, uint32_t number);

/* Closes the open paths beneath `until`, which nobody will return to. NULL closes all. */
void path_unwind(struct thread *thread, const struct arena_path *until);

uint32_t path_add_sizes(struct arena_path *path);

ALWAYS_INLINE uint32_t path_hash(uint32_t parent, uint32_t region, uintptr_t caller)
{
    return (uint32_t)(hash_spread(caller + ((uint64_t)region << 20) + ((uint64_t)parent << 8)) >>
                      32);
}

ALWAYS_INLINE bool path_is(const struct arena_path *path, uint32_t parent, uint32_t region,
                           uintptr_t caller)
{
    return path->caller == caller && path->parent == parent && path->region == region;
}

ALWAYS_INLINE struct arena_path *path_find(struct thread *thread, struct region *region,
                                           uintptr_t caller)
{
    uint32_t parent = thread->current->id, id = load_relaxed(&region->id);
    for (uint32_t at = path_hash(parent, id, caller);; at++) {
        struct arena_path *path = thread->index[at & thread->index_mask];
        if (likely(path_is(path, parent, id, caller)))
            return path;
        if (path == &path_vacant)
            return path_find_or_add(thread, region, caller);
    }
}

/* What the call is about to wait for. Goes before path_enter. */
ALWAYS_INLINE void path_aim(struct arena_path *path, int peer, int tag)
{
    store_relaxed(&path->peer, peer);
    store_relaxed(&path->tag, tag);
}

ALWAYS_INLINE struct span path_enter(struct thread *thread, struct arena_path *path)
{
    struct span span = {.path = path, .parent = thread->current};
    thread->current = path;
    span.start = clock_ticks();
    store_release(&path->opened, span.start);
    return span;
}

ALWAYS_INLINE void path_leave(struct thread *thread, struct span span)
{
    /* After a move to another core, the counter can be a few ticks behind. */
    int64_t passed = (int64_t)(clock_ticks() - span.start);
    uint64_t ticks = passed > 0 ? (uint64_t)passed : 0;
    struct arena_path *path = span.path;
    arena_update_begin(&path->sequence);
    store_relaxed(&path->calls, path->calls + 1);
    store_relaxed(&path->ticks, path->ticks + ticks);
    if (unlikely(ticks < path->min_ticks))
        store_relaxed(&path->min_ticks, ticks);
    if (unlikely(ticks > path->max_ticks))
        store_relaxed(&path->max_ticks, ticks);
    store_relaxed(&path->opened, 0);
    arena_update_end(&path->sequence);
    thread->current = span.parent;
}

/* Counts one message, or one block of a collective, with its size. */
ALWAYS_INLINE void path_add_message(struct arena_path *path, uint64_t bytes)
{
    uint32_t sizes = likely(path->sizes) ? path->sizes : path_add_sizes(path);
    arena_update_begin(&path->sequence);
    store_relaxed(&path->bytes, path->bytes + bytes);
    if (likely(sizes)) {
        uint64_t *messages = &tables.sizes[sizes].messages[arena_bucket(bytes)];
        store_relaxed(messages, *messages + 1);
    }
    arena_update_end(&path->sequence);
}
