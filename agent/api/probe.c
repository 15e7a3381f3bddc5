#include "agent/api/probe.h"

#include "agent/core/object.h"
#include "agent/core/quiet.h"
#include "agent/core/self.h"
#include "agent/core/shortcut.h"
#include "agent/core/threads.h"
#include "agent/life/process.h"

#define UNNAMED "(unnamed)"

COLD static struct thread *prepare_thread(enum probe_joins joins)
{
    if (quiet_now() ||
        !process_wants_probes(joins >= PROBE_JOINS_UNLESS_FORKED, joins == PROBE_JOINS))
        return NULL;
    QUIET;
    struct thread *thread = process_serve_probes() ? thread_adopt() : NULL;
    if (!thread)
        return NULL;
    tables_lock();
    if (stack_start(thread))
        thread_probed = thread;
    else
        tables_count_loss(LOSS_NO_MEMORY);
    tables_unlock();
    return thread_probed;
}

struct thread *probe_thread(void)
{
    return thread_probed ? thread_probed : prepare_thread(PROBE_JOINS);
}

/* A claim is that of a leaf, or of a probe which a signal has interrupted, or else stale. */
COLD static struct thread *pass_claims(struct thread *thread, uintptr_t stack)
{
    while (thread && (leaf_give_frame(thread), thread->busy)) {
        if (stack >= thread->busy && !thread_is_on_signal_stack()) {
            unwind_broken_probe(thread);
            break;
        }
        thread = thread_for_handlers(thread);
    }
    return thread;
}

struct thread *probe_claim_slowly(uintptr_t stack, enum probe_joins joins)
{
    return probe_claim_from(likely(thread_probed) ? thread_probed : prepare_thread(joins), stack);
}

struct thread *probe_claim_from(struct thread *thread, uintptr_t stack)
{
    if (!thread || (unlikely(thread->busy) && !(thread = pass_claims(thread, stack))))
        return NULL;
    thread->busy = stack;
    __atomic_signal_fence(__ATOMIC_SEQ_CST);
    return thread;
}

struct region *probe_region(const char *name, size_t length, const char *group)
{
    if (name && length == PROBE_TERMINATED)
        length = strlen(name);
    return name && length ? names_find_or_add(name, length, group)
                          : names_find_or_add(UNNAMED, strlen(UNNAMED), group);
}

static bool has_name(const struct region *region, const char *name, size_t length,
                     const char *group)
{
    return probe_could_be(region, length, group) &&
           (length == PROBE_TERMINATED ? strcmp(region->name, name)
                                       : memcmp(region->name, name, length)) == 0;
}

static struct region *recall(struct thread *thread, const char *name, size_t length,
                             const char *group)
{
    struct region *region = memo_find(&thread->memo, (uintptr_t)name)->region;
    if (region && has_name(region, name, length, group))
        return region;
    region = probe_region(name, length, group);
    if (name && region != &names_other) {
        struct note *note = memo_add(&thread->memo, (uintptr_t)name);
        note->region = region;
        note->literal = object_is_constant((uintptr_t)name) ? name : NULL;
    }
    return region;
}

static void close_dead_functions(struct thread *thread, struct probe_origin origin)
{
    if (unlikely(origin.stack > thread->frames.top->entrance.stack || thread->inside))
        unwind_to_stack(thread, origin.stack);
}

static void begin(struct thread *thread, struct region *region, struct probe_origin origin)
{
    close_dead_functions(thread, origin);
    if (region == &names_other)
        tables_count_loss(LOSS_FOLDED_NAMES);
    stack_open(
        thread, region,
        &(struct entrance){.stack = thread->frames.top->entrance.stack, .probe = origin.site});
    probe_release(thread);
}

static void end(struct thread *thread, struct region *region, struct probe_origin origin)
{
    if (stack_is_in(thread, region)) {
        stack_close(thread);
    } else {
        /* A loop's end may be its function's tail call, which seems to come from further up. */
        if (region->group != region_loop)
            close_dead_functions(thread, origin);
        unwind_region(thread, region, origin.site);
    }
    probe_release(thread);
}

void probe_begin_slowly(struct region *region, struct probe_origin origin)
{
    struct thread *thread = probe_claim_slowly(
        origin.stack, region->group == region_loop ? PROBE_JOINS_UNLESS_FORKED : PROBE_JOINS);
    if (thread)
        begin(thread, region, origin);
}

void probe_end_slowly(struct region *region, struct probe_origin origin)
{
    struct thread *thread = probe_claim_slowly(origin.stack, PROBE_JOINS_UNLESS_FORKED);
    if (thread)
        end(thread, region, origin);
}

struct region *probe_begin_name_slowly(const char *name, size_t length, const char *group,
                                       struct probe_origin origin)
{
    struct thread *thread = probe_claim_slowly(
        origin.stack, group == region_loop ? PROBE_JOINS_UNLESS_FORKED : PROBE_JOINS);
    if (!thread)
        return &names_other;
    struct region *region = recall(thread, name, length, group);
    begin(thread, region, origin);
    return region;
}

void probe_end_name_slowly(const char *name, size_t length, const char *group,
                           struct probe_origin origin)
{
    struct thread *thread = probe_claim_slowly(origin.stack, PROBE_JOINS_UNLESS_FORKED);
    if (thread)
        end(thread, recall(thread, name, length, group), origin);
}

void probe_begin_traced(struct region *region, struct probe_origin origin)
{
    probe_begin_as(region, origin, PROBE_TRACED);
}

void probe_end_traced(struct region *region, struct probe_origin origin)
{
    probe_end_as(region, origin, PROBE_TRACED);
}

struct region *probe_begin_name_traced(const char *name, size_t length, const char *group,
                                       struct probe_origin origin)
{
    return probe_begin_name_as(name, length, group, origin, PROBE_TRACED);
}

void probe_end_name_traced(const char *name, size_t length, const char *group,
                           struct probe_origin origin)
{
    probe_end_name_as(name, length, group, origin, PROBE_TRACED);
}

double probe_seconds(const struct region *region)
{
    KEEP_ERRNO;
    const struct thread *thread = probe_thread();
    if (!thread || region->left_out || region == &names_other)
        return -1;
    return (double)path_ticks_so_far(thread, load_relaxed(&region->id)) * self_tick_s();
}
