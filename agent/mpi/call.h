/* One MPI call on its way through a wrapper: whether it is recorded, and on which path.
 * Nothing here depends on the ABI. */
#pragma once

#include "agent/core/path.h"
#include "agent/mpi/call_ids.h"

typedef uintptr_t word;
typedef void (*function)(void);

struct call_facts {
    struct region region;
    enum call_id base; /* the same call without _c */
    bool starts_mpi, runs_callbacks, is_io;
};

/* One exported name. */
struct entry {
    function next, wrapper;
    bool profiling_name;
};

/* Where a call came from. */
struct origin {
    const struct entry *entry;
    uintptr_t caller, stack;
};

/* The Fortran call that a thread is in. All zeros if none. */
struct binding {
    uintptr_t stack, caller;
    uintptr_t inside; /* the thread's guard at that time: callbacks beneath are not part of it */
    enum call_id base;
};

/* What a thread remembers of MPI. An answer holds while its epoch is the current one. */
struct mpi_thread {
    enum call_id innermost; /* valid while the thread is inside a call */
    uintptr_t judged_caller;
    bool judged_library;
    struct {
        word type;
        uint64_t epoch, size;
    } types[64];
    struct {
        word comm;
        uint64_t epoch;
        int rank, peer;
    } peers[128];
};

struct call {
    struct thread *thread;
    struct span span;
    uintptr_t outer_inside;
    enum call_id outer;
};

enum gate {
    GATE_OPEN,
    GATE_PAUSED,
    GATE_SHUT
};

#pragma GCC visibility push(hidden)
extern struct call_facts call_facts[CALLS];
extern enum gate call_gate;
extern __thread struct binding call_binding __attribute__((tls_model("initial-exec")));
#pragma GCC visibility pop

/* The path for a call that is not a plain one from C, or NULL to pass the call through. */
struct arena_path *call_find_path(enum call_id id, const struct origin *origin);

/* Sets call_binding, and returns what it is to be again afterwards. */
struct binding binding_push(enum call_id base, const struct origin *origin);

/* MPI_Pcontrol: 0 pauses recording in all threads, and more than 0 resumes it. */
void calls_control(int level);

/* Has everything published, with this call open. */
void call_checkpoint(struct call *call);

/* True if longjmp or an exception has left the function that the thread seems to be in. */
ALWAYS_INLINE bool call_follows_jump(const struct thread *thread, const struct origin *origin)
{
    return unlikely(thread->frames.top) && origin->stack > thread->frames.top->entrance.stack;
}

/* False if the call is to go straight through. */
ALWAYS_INLINE bool call_begin(struct call *call, enum call_id id, const struct origin *origin)
{
    struct thread *thread = thread_self;
    if (likely(thread && thread->mpi &&
               !(thread->inside | thread->busy | call_binding.stack | load_relaxed(&call_gate)) &&
               !call_follows_jump(thread, origin))) {
        call->thread = thread;
        call->span.path = path_find(thread, &call_facts[id].region, origin->caller);
        return true;
    }
    call->span.path = call_find_path(id, origin);
    call->thread = thread_self;
    return call->span.path;
}

ALWAYS_INLINE void call_enter(struct call *call, enum call_id id, const struct origin *origin)
{
    struct thread *thread = call->thread;
    call->outer_inside = thread->inside;
    call->outer = thread->mpi->innermost;
    if (likely(!thread->inside))
        thread->outside = thread->current;
    thread->inside = origin->stack;
    thread->mpi->innermost = id;
    call->span = path_enter(thread, call->span.path);
}

ALWAYS_INLINE void call_leave(const struct call *call)
{
    path_leave(call->thread, call->span);
    call->thread->inside = call->outer_inside;
    call->thread->mpi->innermost = call->outer;
}
