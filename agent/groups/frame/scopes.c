#include "agent/groups/scopes.h"

#include <sys/param.h>

#include "agent/api/probe.h"
#include "agent/core/memory.h"
#include "agent/core/threads.h"
#include "agent/groups/frame/calls.h"
#include "agent/groups/tallies.h"
#include "agent/trace/stream.h"

#define BUCKET_BITS 10
#define MOST_SITES 20000

/* Chains only grow, at the head, so readers need no lock. A region's `address` is its site. */
static struct region *buckets[1 << BUCKET_BITS];
static size_t site_count;

static struct region *find(struct region *const *bucket, const struct region *kind, uintptr_t site)
{
    struct region *region = load_acquire(bucket);
    while (region && (region->address != site || region->name != kind->name))
        region = region->next_in_bucket;
    return region;
}

COLD static struct region *add(struct region **bucket, const struct region *kind, uintptr_t site)
{
    if (!threads_are_recorded())
        return NULL;
    if (load_relaxed(&site_count) >= MOST_SITES) {
        tables_count_loss(LOSS_UNPLACED_CALLS);
        return NULL;
    }
    KEEP_ERRNO;
    tables_lock();
    struct region *region = find(bucket, kind, site);
    if (!region && (region = memory_take(sizeof *region))) {
        *region = *kind;
        region->id = 0;
        region->address = site;
        region->next_in_bucket = *bucket;
        store_relaxed(&site_count, site_count + 1);
        store_release(bucket, region);
    }
    tables_unlock();
    return region;
}

struct region *perfd_scope_region(const struct region *kind, uintptr_t site)
{
    struct region **bucket = &buckets[hash_spread(site) >> (64 - BUCKET_BITS)];
    struct region *region = find(bucket, kind, site);
    return likely(region) ? region : add(bucket, kind, site);
}

/* `key` stands in for the caller. */
static void open_for_fork(struct thread *thread, struct region *region, uintptr_t key,
                          const struct entrance *entrance)
{
    struct arena_path *path = path_look_up(thread, load_relaxed(&region->id), key);
    if (path == &path_vacant)
        path = path_find_or_add_at(thread, region, key, region->address);
    if (path->region != region->id || !stack_make_room(thread)) {
        stack_open(thread, region, entrance);
        return;
    }
    watch_path(thread, WATCH_OPEN, path);
    stack_open_timed(thread, region, thread->rows[path->region] = path, *entrance);
    stream_path(thread, POOL_ENTER, path, path->opened);
}

static struct arena_path *begin(struct region *region, uintptr_t fork_key)
{
    KEEP_ERRNO;
    uintptr_t stack = (uintptr_t)__builtin_dwarf_cfa();
    struct thread *thread = region && !quiet_owns_calls() ? calls_claim(stack) : NULL;
    if (!thread)
        return NULL;
    calls_close_dead(thread, stack);
    struct entrance entrance = {.stack = thread->frames.top->entrance.stack,
                                .probe = calls_site(thread, region->address)};
    if (fork_key && thread->current == thread->root)
        open_for_fork(thread, region, fork_key, &entrance);
    else
        stack_open(thread, region, &entrance);
    struct arena_path *path = thread->current->region == region->id ? thread->current : NULL;
    if (region->waits && path && !path->calls)
        perfd_traced_tally_of(TALLY_LOCK, path, NULL);
    probe_release(thread);
    return path;
}

struct arena_path *perfd_scope_begin(struct region *region)
{
    return begin(region, 0);
}

struct arena_path *perfd_scope_join(struct region *region, const struct arena_path *fork,
                                    uint32_t member)
{
    return begin(region, (uintptr_t)member << 32 | fork->id);
}

/* A row's time runs from `opened` to now. */
static void leave_out_time_since(const struct frame *frame, uint64_t ticks)
{
    uint64_t now = clock_ticks(), opened = frame->path->opened;
    if (frame->kind == FRAME_TIMED && ticks < now)
        store_relaxed(&frame->path->opened, ticks > opened ? opened + (now - ticks) : now);
}

void perfd_scope_end(const struct region *kind, uint64_t ticks)
{
    KEEP_ERRNO;
    struct thread *thread =
        thread_self && !quiet_owns_calls() ? calls_claim((uintptr_t)__builtin_dwarf_cfa()) : NULL;
    if (!thread)
        return;
    struct frame *frame = thread->frames.top;
    while (frame > thread->frames.base && frame->region->name != kind->name)
        frame--;
    bool is_top = frame == thread->frames.top && frame > thread->frames.base &&
                  frame->path == thread->current;
    if (ticks && is_top && frame->kind == FRAME_TIMED) {
        stack_close_at(thread, MIN(ticks, clock_ticks()));
        probe_release(thread);
        return;
    }
    if (ticks && frame > thread->frames.base)
        leave_out_time_since(frame, ticks);
    if (stack_overflows(thread) || is_top)
        stack_close(thread);
    else if (frame > thread->frames.base)
        unwind_frame(thread, frame);
    probe_release(thread);
}
