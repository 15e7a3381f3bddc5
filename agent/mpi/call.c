#include "agent/mpi/call.h"

#include "agent/core/quiet.h"
#include "agent/core/shortcut.h"
#include "agent/core/threads.h"
#include "agent/core/unwind.h"
#include "agent/life/process.h"
#include "agent/mpi/library.h"

static enum gate {
    GATE_OPEN,
    GATE_PAUSED,
    GATE_SHUT
} call_gate;

__thread struct binding call_binding __attribute__((tls_model("initial-exec")));

/* Stacks grow down, so a call that is no deeper than an open one has left it by longjmp or an
 * exception, as from an error handler. */
static bool is_beneath(const struct origin *origin, uintptr_t stack)
{
    return origin->stack < stack;
}

static bool is_part_of_binding(const struct origin *origin, uintptr_t inside)
{
    return is_beneath(origin, call_binding.stack) && call_binding.inside == inside;
}

/* True if longjmp or an exception has left the function that the thread seems to be in. */
static bool call_follows_jump(const struct thread *thread, const struct origin *origin)
{
    return thread->frames.top && origin->stack > thread->frames.top->entrance.stack;
}

static void close_abandoned_calls(struct thread *thread, const struct origin *origin)
{
    if (unlikely(thread->leaf))
        leaf_give_frame(thread);
    if (unlikely((thread->inside && !is_beneath(origin, thread->inside)) ||
                 call_follows_jump(thread, origin))) {
        QUIET;
        unwind_to_stack(thread, origin->stack);
    }
}

struct binding binding_push(enum call_id base, const struct origin *origin)
{
    struct thread *thread = thread_self;
    if (thread)
        close_abandoned_calls(thread, origin);
    uintptr_t inside = thread ? thread->inside : 0;
    struct binding outer =
        is_beneath(origin, call_binding.stack) ? call_binding : (struct binding){0};
    /* One binding may be written in terms of another. The first has the user's line. */
    if (!is_part_of_binding(origin, inside))
        call_binding = (struct binding){origin->stack, origin->caller, inside, base};
    return outer;
}

COLD static struct thread *prepare_thread(enum call_id id)
{
    QUIET;
    if (call_facts[id].starts_mpi)
        process_join();
    return thread_adopt();
}

/* Of calls made inside another, only those of the program's callbacks count. The rest are the
 * same call on its way through another tool, or the library's own work. */
static bool is_from_callback(struct mpi_thread *own, const struct origin *origin)
{
    const struct call_facts *outer = &call_facts[own->innermost];
    if (origin->entry->profiling_name || outer->is_io)
        return false;
    /* A callback that ends in an MPI call jumps to it, and so seems to be the library. */
    if (outer->runs_callbacks)
        return true;
    if (own->judged_caller != origin->caller) {
        KEEP_ERRNO;
        own->judged_caller = origin->caller;
        own->judged_library = library_holds(origin->caller);
    }
    return !own->judged_library;
}

struct arena_path *call_find_path(enum call_id id, const struct origin *origin)
{
    uint64_t epoch = load_acquire(&path_epoch);
    enum gate gate = load_relaxed(&call_gate);
    struct thread *thread = thread_self;
    if (gate == GATE_SHUT || (unlikely(!thread) && !(thread = prepare_thread(id))))
        return NULL;
    close_abandoned_calls(thread, origin);
    if (thread->frames.top && thread->frames.top->region->hides_calls &&
        !thread->frames.top->region->runs_program)
        return NULL;

    uintptr_t caller = origin->caller;
    if (is_part_of_binding(origin, thread->inside)) {
        if (call_binding.base != call_facts[id].base)
            return NULL;
        caller = call_binding.caller;
    } else if (thread->inside && !is_from_callback(mpi_of(thread), origin)) {
        return NULL;
    }

    /* Paused calls still pass through their wrappers, which follow requests and communicators. */
    if (gate == GATE_PAUSED && id != CALL_Pcontrol) {
        tables_count_loss(LOSS_PAUSED_CALLS);
        return path_muted(thread);
    }
    struct arena_path *path = path_find(thread, &call_facts[id].region, caller);
    /* A full table gives a path with no caller, and each such call is counted as a loss. */
    if (origin->entry->wrappers.direct && path->caller == origin->caller && !thread->inside &&
        !call_binding.stack && !thread->busy && (clock_is_inline() || stream_is_inline(thread))) {
        uintptr_t key = site_key(origin, epoch, thread->stream);
        *site_for(thread, id, origin) = (struct site){key, thread->current, path};
    }
    return path;
}

static void set_gate(enum gate gate)
{
    store_relaxed(&call_gate, gate);
    path_forget_answers();
}

void calls_control(int level)
{
    if (level >= 0 && load_relaxed(&call_gate) != GATE_SHUT)
        set_gate(level == 0 ? GATE_PAUSED : GATE_OPEN);
}

void calls_shut(void)
{
    set_gate(GATE_SHUT);
}

void call_trace(struct thread *thread, enum pool_kind kind, const struct arena_path *path,
                uint64_t ticks)
{
    if (likely(!(thread->stream->skips_messages = path == &thread->stand_in)))
        stream_add(thread->stream, kind, path, ticks);
}

void call_checkpoint(struct call *call)
{
    store_release(&call->span.path->opened, clock_ticks());
    process_checkpoint();
}
