/* The rare ways of traced.h: a thread's or a site's first call, and whatever is out of order. */
#include "agent/api/probe.h"
#include "agent/core/memory.h"
#include "agent/groups/frame/guests.h"
#include "agent/groups/frame/pace.h"
#include "agent/mpi/call.h"

/* The agent's code lies between its header, which the linker names, and its data. */
extern const char __ehdr_start[] __attribute__((visibility("hidden")));

static bool is_in_agent(uintptr_t site)
{
    return site >= (uintptr_t)__ehdr_start && site < (uintptr_t)&tables;
}

/* Unlike a probe, a traced call neither makes a process join nor starts its flusher. */
COLD static struct thread *prepare_thread(void)
{
    if (!threads_are_recorded() || guests_hold_thread())
        return NULL;
    QUIET;
    struct thread *thread = thread_adopt();
    if (!thread)
        return NULL;
    tables_lock();
    bool is_ready = stack_start(thread);
    tables_unlock();
    if (!is_ready)
        tables_count_loss(LOSS_NO_MEMORY);
    return is_ready ? thread : NULL;
}

static struct thread *claim(uintptr_t stack)
{
    struct thread *own = thread_self;
    if (unlikely(!own || !own->rows) && !(own = prepare_thread()))
        return NULL;
    if (unlikely(own->has_vforked) && guests_is_vfork_child(own))
        return NULL;
    perfd_thread_traced = clock_is_inline() ? own : NULL;
    return probe_claim_from(own, stack);
}

static void close_dead_calls(struct thread *thread, uintptr_t stack)
{
    if (unlikely(stack > thread->frames.top->entrance.stack ||
                 (thread->inside && stack >= thread->inside)))
        unwind_to_stack(thread, stack);
}

/* Whether the call is the work of MPI, of its Fortran bindings, or of a library like them. */
static bool is_hidden(const struct thread *thread, uintptr_t stack)
{
    return thread->inside || stack < call_binding.stack || thread->frames.top->region->hides_calls;
}

/* If the state is TRACED_OPEN, the thread is returned, and is claimed. */
static struct thread *locate(struct traced *call, struct traced_origin origin)
{
    *call = (struct traced){.state = TRACED_OWN, .stack = origin.stack};
    if (quiet_owns_calls() || is_in_agent(origin.site))
        return NULL;
    call->state = TRACED_OFF;
    struct thread *thread = claim(origin.stack);
    if (!thread)
        return NULL;
    close_dead_calls(thread, origin.stack);
    call->path = thread->current;
    call->outer = traced_outer(thread->frames.top);
    call->state = is_hidden(thread, origin.stack) ? TRACED_HIDDEN : TRACED_OPEN;
    if (call->state == TRACED_OPEN)
        return thread;
    probe_release(thread);
    return NULL;
}

struct traced perfd_traced_where(struct traced_origin origin)
{
    KEEP_ERRNO;
    struct traced call;
    probe_release(locate(&call, origin));
    return call;
}

void perfd_traced_begin(struct traced *call, struct region *region, struct traced_origin origin)
{
    KEEP_ERRNO;
    struct thread *thread = locate(call, origin);
    if (!thread)
        return;
    struct arena_path *path =
        stack_make_room(thread) ? path_find(thread, region, origin.site) : NULL;
    if (path && path != &thread->stand_in) {
        call->path = path;
        pace_open(thread, region, path, traced_entrance(origin));
        call->beat = thread->beat.seen;
    } else {
        call->state = TRACED_HIDDEN;
        tables_count_loss(path ? LOSS_UNPLACED_CALLS : LOSS_DEEP_CALLS);
    }
    probe_release(thread);
}

/* NULL if it has been taken for dead, as it may be in a program that switches stacks. */
static struct frame *frame_of_call(const struct thread *thread, uintptr_t stack)
{
    uintptr_t entered = traced_entrance((struct traced_origin){.stack = stack}).stack;
    for (struct frame *frame = thread->frames.top; frame > thread->frames.base; frame--) {
        if (frame->region->is_traced && frame->entrance.stack == entered)
            return frame;
    }
    return NULL;
}

void perfd_traced_end(struct arena_path *path, uintptr_t stack, uint64_t now)
{
    KEEP_ERRNO;
    struct thread *thread = thread_self && !quiet_now() ? claim(stack) : NULL;
    struct frame *frame = thread ? frame_of_call(thread, stack) : NULL;
    if (frame && frame == thread->frames.top && thread->current == path)
        pace_close(thread, tables.use_counter ? now : clock_ticks());
    else if (frame)
        unwind_frame(thread, frame);
    probe_release(thread);
}

void perfd_traced_expect_wait(void)
{
    KEEP_ERRNO;
    struct thread *thread = claim((uintptr_t)__builtin_dwarf_cfa());
    struct frame *top = thread ? thread->frames.top : NULL;
    if (top && (top->kind == FRAME_UNTIMED || top->kind == FRAME_SAMPLE)) {
        if (top->kind == FRAME_UNTIMED)
            watch_path(thread, WATCH_OPEN, top->path);
        top->kind = FRAME_TIMED;
        store_release(&top->path->opened, clock_ticks());
    }
    probe_release(thread);
}

uint64_t perfd_traced_clock(void)
{
    return clock_ticks();
}

void perfd_traced_lock(void)
{
    tables_lock();
}

void perfd_traced_unlock(void)
{
    tables_unlock();
}

void *perfd_traced_memory(size_t size)
{
    return memory_take(size);
}
