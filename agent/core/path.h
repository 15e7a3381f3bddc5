/* The hot path: find the row for a call, open it, close it. No lock, allocation or system call. */
#pragma once

#include "agent/core/region.h"
#include "agent/core/thread.h"
#include "agent/core/watch.h"

/* A thread's index holds this where it has no row. It matches nothing. */
extern struct arena_path path_vacant __attribute__((visibility("hidden")));

/* Never NULL: a full table gives the (other) row, or else the thread's stand-in. */
struct arena_path *path_find_or_add(struct thread *thread, struct region *region, uintptr_t caller);

/* The same, with another address to name the call site than the one that the row is found by. */
struct arena_path *path_find_or_add_at(struct thread *thread, struct region *region,
                                       uintptr_t caller, uintptr_t site);

/* The thread's stand-in, for a call that is to go unrecorded. */
struct arena_path *path_muted(struct thread *thread);

/* A row of this thread that reports count as one with `path`, which another thread writes. */
struct arena_path *path_twin(struct thread *thread, const struct arena_path *path);

/* A new row for a probe's region, beneath the current one. It has no caller, so all its calls share
 * it; `site` is that of the first. NULL if there is no room: MPI calls have more. */
struct arena_path *path_add_for_probe(struct thread *thread, struct region *region, uintptr_t site);

/* With the tables' lock held: these give a new thread its index and its own row. */
bool path_start_index(struct thread *thread);
bool path_add_root(struct thread *thread, struct region *region, uint32_t number);

/* Closes the thread's own row. What the next thread adds to its rows can be told apart. */
void path_end_thread(struct thread *thread);

/* Closes the open paths beneath `until`, which nobody will return to, but never a thread's own. */
void path_unwind(struct thread *thread, const struct arena_path *until);

/* The inclusive time of a probe's region in this thread, with that of its open call. */
uint64_t path_ticks_so_far(const struct thread *thread, uint32_t region);

/* With the tables' lock held: the object is unloaded, so its call sites must match no more. */
void path_forget_object(uint32_t object);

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

/* A row beneath the current one, or &path_vacant. A signal handler's probe may make the index grow
 * at any moment: the old one stays, and the old mask fits the new one. */
ALWAYS_INLINE struct arena_path *path_look_up(const struct thread *thread, uint32_t region,
                                              uintptr_t caller)
{
    uint32_t parent = thread->current->id, mask = thread->index_mask;
    __atomic_signal_fence(__ATOMIC_ACQUIRE);
    for (uint32_t at = path_hash(parent, region, caller);; at++) {
        struct arena_path *path = thread->index[at & mask];
        if (likely(path_is(path, parent, region, caller)) || path == &path_vacant)
            return path;
    }
}

ALWAYS_INLINE struct arena_path *path_find(struct thread *thread, struct region *region,
                                           uintptr_t caller)
{
    struct arena_path *path = path_look_up(thread, load_relaxed(&region->id), caller);
    return likely(path != &path_vacant) ? path : path_find_or_add(thread, region, caller);
}

/* What the call is about to wait for. Goes before the call is opened. */
ALWAYS_INLINE void path_aim(struct arena_path *path, int peer, int tag)
{
    store_relaxed(&path->peer, peer);
    store_relaxed(&path->tag, tag);
}

/* Counts the open call, which is then closed, and returns its ticks. After a move to another core
 * the counter can be a few ticks behind, which makes them look like a very great many. */
ALWAYS_INLINE uint64_t path_count_call(struct arena_path *path, uint64_t ticks)
{
    arena_update_begin(&path->sequence);
    if (unlikely(ticks > path->max_ticks)) {
        if ((int64_t)ticks < 0)
            ticks = 0;
        else
            path->max_ticks = ticks;
    }
    if (unlikely(ticks < path->min_ticks))
        path->min_ticks = ticks;
    path->calls++;
    path->ticks += ticks;
    path->opened = 0;
    arena_update_end(&path->sequence);
    return ticks;
}

/* The same for a call that ends now. */
ALWAYS_INLINE uint64_t path_finish_call(struct arena_path *path, uint64_t start)
{
    return path_count_call(path, clock_ticks() - start);
}

/* Adds to one of the row's own figures. */
ALWAYS_INLINE void path_add(struct arena_path *path, uint64_t *figure, uint64_t amount)
{
    arena_update_begin(&path->sequence);
    *figure += amount;
    arena_update_end(&path->sequence);
}

/* Counts one message, or one block of a collective, with its size. */
ALWAYS_INLINE void path_add_message(struct arena_path *path, uint64_t bytes)
{
    uint32_t sizes = likely(path->sizes) ? path->sizes : path_add_sizes(path);
    arena_update_begin(&path->sequence);
    path->bytes += bytes;
    if (likely(sizes))
        tables.sizes[sizes].messages[arena_bucket(bytes)]++;
    arena_update_end(&path->sequence);
}
