/* The rare ways of traced.h: a thread's or a site's first call, and whatever is out of order. */
#include "agent/groups/frame/calls.h"

#include "agent/api/probe.h"
#include "agent/core/memory.h"
#include "agent/core/threads.h"
#include "agent/groups/frame/guests.h"
#include "agent/groups/frame/pace.h"
#include "agent/groups/scopes.h"
#include "agent/groups/tallies.h"
#include "agent/mpi/call.h"

static struct code_range runner, gptl;

void perfd_traced_note_own_code(struct code_range code)
{
    gptl = code;
}

void perfd_scope_note_runner(struct code_range code)
{
    runner = code;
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

struct thread *calls_claim(uintptr_t stack)
{
    struct thread *own = thread_self;
    if (unlikely(!own || !own->rows) && !(own = prepare_thread()))
        return NULL;
    if (unlikely(own->has_vforked) && guests_is_vfork_child(own))
        return NULL;
    perfd_thread_traced = clock_is_inline() ? own : NULL;
    return probe_claim_from(own, stack);
}

void calls_close_dead(struct thread *thread, uintptr_t stack)
{
    if (unlikely(stack > thread->frames.top->entrance.stack ||
                 (thread->inside && stack >= thread->inside)))
        unwind_to_stack(thread, stack);
}

uintptr_t calls_site(const struct thread *thread, uintptr_t site)
{
    const struct frame *top = thread->frames.top;
    bool is_jump = top->region->runs_program && (!site || site - runner.start < runner.size);
    return is_jump ? top->entrance.probe : site;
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
    if (quiet_owns_calls() || next_is_own_code(origin.site) || origin.site - gptl.start < gptl.size)
        return NULL;
    call->state = TRACED_OFF;
    struct thread *thread = calls_claim(origin.stack);
    if (!thread)
        return NULL;
    calls_close_dead(thread, origin.stack);
    call->path = thread->current;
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

COLD static struct arena_path *add_row(struct thread *thread, struct region *region, uintptr_t site)
{
    struct arena_path *path = path_find_or_add_at(thread, region, site, calls_site(thread, site));
    struct arena_tally *tally = region->waits && path->region == region->id
                                    ? perfd_traced_tally_of(TALLY_LOCK, path, NULL)
                                    : NULL;
    if (tally)
        tally_set(tally, LOCK_IS_TRIED, region->waits == REGION_TRIES_FIRST);
    return path;
}

static struct arena_path *find_row(struct thread *thread, struct region *region, uintptr_t site)
{
    struct arena_path *path = path_look_up(thread, load_relaxed(&region->id), site);
    return likely(path != &path_vacant) ? path : add_row(thread, region, site);
}

static NOINLINE void begin_slowly(struct traced *call, struct region *region,
                                  struct traced_origin origin)
{
    KEEP_ERRNO;
    struct thread *thread = locate(call, origin);
    if (!thread)
        return;
    struct arena_path *path =
        stack_make_room(thread) ? find_row(thread, region, origin.site) : NULL;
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

/* The thread if it may take the fast ways of traced.h in all but that it has a stream. */
ALWAYS_INLINE struct thread *thread_with_stream(void)
{
    struct thread *thread = thread_self;
    if (unlikely(!thread || !stream_is_inline(thread) || !thread->rows))
        return NULL;
    uintptr_t is_held = thread->busy | thread->inside | thread->has_vforked;
    return likely(!is_held) && likely(!quiet_owns_calls()) ? thread : NULL;
}

void perfd_traced_begin(struct traced *call, struct region *region, struct traced_origin origin)
{
    struct thread *thread = thread_with_stream();
    if (thread) {
        traced_claim(thread, traced_entrance(origin).stack);
        bool done = traced_try_begin(call, thread, region, origin);
        if (likely(done))
            stream_add_inline(thread->stream, POOL_ENTER, call->path, call->path->opened);
        traced_claim(thread, 0);
        if (likely(done))
            return;
    }
    begin_slowly(call, region, origin);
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

static NOINLINE void end_slowly(struct arena_path *path, uintptr_t stack, uint64_t now)
{
    KEEP_ERRNO;
    struct thread *thread = thread_self && !quiet_now() ? calls_claim(stack) : NULL;
    struct frame *frame = thread ? frame_of_call(thread, stack) : NULL;
    if (frame && frame == thread->frames.top && thread->current == path)
        pace_close(thread, tables.use_counter ? now : clock_ticks());
    else if (frame)
        unwind_frame(thread, frame);
    probe_release(thread);
}

void perfd_traced_end(struct arena_path *path, uintptr_t stack, uint64_t now)
{
    if (!now && !tables.traces_inline)
        throttle_fence();
    now = now ? now : clock_counter(); /* the CPU does the checks while it waits for this */
    struct thread *thread = thread_with_stream();
    if (thread) {
        traced_claim(thread, stack);
        struct frame *top = thread->frames.top;
        bool fits = top->path == path && thread->current == path && top->kind == FRAME_TIMED;
        if (likely(fits))
            stack_close_traced(thread, top, now);
        traced_claim(thread, 0);
        if (likely(fits))
            return;
    }
    end_slowly(path, stack, now);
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
