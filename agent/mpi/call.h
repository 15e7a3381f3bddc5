/* One MPI call on its way through a wrapper: whether it is recorded, and on which path.
 * Nothing here depends on the ABI. */
#pragma once

#include "agent/core/path.h"
#include "agent/mpi/call_ids.h"
#include "agent/mpi/pace.h"
#include "agent/trace/stream.h"
#include "proto/awaited.h"

typedef uintptr_t word;
typedef void (*function)(void);

struct call_facts {
    struct region region;
    enum call_id base; /* the same call without _c */
    bool starts_mpi, runs_callbacks, is_io;
};

/* One call's wrappers for an ABI. The general one takes a `struct origin *` ahead of MPI's
 * arguments. The direct one, if there is one, takes only those, and must be jumped to. */
struct wrappers {
    function general, direct;
    function direct_traced; /* takes its place in a traced process */
};

/* Direct wrappers lie together, each from the start of a cache line. */
#define DIRECT __attribute__((hot, aligned(64)))

/* One exported name. */
struct entry {
    function next;
    struct wrappers wrappers;
    bool profiling_name;
};

/* Where a call came from. */
struct origin {
    const struct entry *entry;
    uintptr_t caller, stack;
};

#define ORIGIN(entry)                                               \
    ((struct origin){entry, (uintptr_t)__builtin_return_address(0), \
                     (uintptr_t)__builtin_dwarf_cfa()})

/* For a function that is not inline: a copy lets the wrapper keep its own in registers. */
#define ORIGIN_COPY(origin) (&(struct origin){(origin)->entry, (origin)->caller, (origin)->stack})

/* The Fortran call that a thread is in. All zeros if none. */
struct binding {
    uintptr_t stack, caller;
    uintptr_t inside; /* the thread's guard at that time: callbacks beneath are not part of it */
    enum call_id base;
};

/* A place from which the program has made a plain call, not one from a binding or a callback, and
 * the path that it got. It holds beneath the same parent, until path_epoch changes. */
struct site {
    uintptr_t key;
    struct arena_path *parent, *path;
} __attribute__((aligned(32)));

#define SITE_PLACES 256

/* What a thread remembers of MPI. An answer holds while its epoch is the current one. A `key` is a
 * handle plus its epoch. */
struct mpi_thread {
    struct pacer pacer;
    enum call_id innermost; /* valid while the thread is inside a call */
    uintptr_t judged_caller;
    bool judged_library;
    struct {
        uint64_t key, size;
    } __attribute__((aligned(16))) types[64];
    struct {
        word comm;
        uint64_t epoch;
        int rank, peer;
    } peers[128];
    struct {
        uint64_t key;
        struct context *context;
    } __attribute__((aligned(16))) contexts[32];
    struct arena_tally *awaited[AWAITED_ROWS];
    struct site sites[SITE_PLACES + DIRECT_CALLS];
};

_Static_assert(sizeof(struct mpi_thread) <= THREAD_ANNEX, "it must fit");
_Static_assert(offsetof(struct mpi_thread, pacer) == 0, "see pacer_of");

/* At a fixed distance, so that a wrapper reaches both through one register. */
ALWAYS_INLINE struct mpi_thread *mpi_of(struct thread *thread)
{
    return (struct mpi_thread *)(thread + 1);
}

/* One open call, on its wrapper's stack. */
struct span {
    struct arena_path *path, *parent;
    uint64_t start; /* ticks; or the beat, if it is not timed */
};

struct call {
    struct thread *thread;
    struct span span;
    uintptr_t outer_inside;
    enum call_id outer;
    bool is_known;  /* by its site. A constant in each wrapper, so the tests of it cost nothing */
    bool is_traced; /* likewise: it is known, and the thread's stream is inline */
};

/* After its exit, for a function that is not inline; as ORIGIN_COPY. */
#define KNOWN_CALL_COPY(known) \
    (&(struct call){.thread = (known).thread, .span.path = (known).span.path, .is_known = true})

#pragma GCC visibility push(hidden)
extern struct call_facts call_facts[CALLS];
extern __thread struct binding call_binding __attribute__((tls_model("initial-exec")));
#pragma GCC visibility pop

/* The path for a call, or NULL to pass it through. */
struct arena_path *call_find_path(enum call_id id, const struct origin *origin);

/* Sets call_binding, and returns what it is to be again afterwards. */
struct binding binding_push(enum call_id base, const struct origin *origin);

/* MPI_Pcontrol: 0 pauses recording in all threads, and more than 0 resumes it. */
void calls_control(int level);

/* Records no more calls, whatever happens. */
void calls_shut(void);

/* Adds a call's entry or exit to the thread's stream. */
void call_trace(struct thread *thread, enum pool_kind kind, const struct arena_path *path,
                uint64_t ticks);

/* Has everything published, with this call open. */
void call_checkpoint(struct call *call);

/* The depth of the stack is part of it, so that a call after longjmp or an exception is looked at
 * anew. Addresses have 47 bits. */
ALWAYS_INLINE uintptr_t site_key(const struct origin *origin, uint64_t epoch, bool is_traced)
{
    return epoch + origin->caller + ((origin->stack + is_traced) << 47);
}

/* Calls through one pointer have one key, but each gets another place: those with a direct wrapper
 * have the first ids. */
ALWAYS_INLINE struct site *site_for(struct thread *thread, enum call_id id,
                                    const struct origin *origin)
{
    struct mpi_thread *own = mpi_of(thread);
    size_t offset =
        origin->caller * sizeof(struct site) + origin->stack * 2 + (uintptr_t)thread->current;
    return (struct site *)((char *)&own->sites[id] +
                           (offset & (SITE_PLACES - 1) * sizeof(struct site)));
}

/* False if the call is to go straight through. */
ALWAYS_INLINE bool call_begin(struct call *call, enum call_id id, const struct origin *origin)
{
    call->span.path = call_find_path(id, origin);
    call->thread = thread_self;
    call->is_known = call->is_traced = false;
    return call->span.path;
}

/* The same for a call from a known site; false for any other. */
ALWAYS_INLINE bool call_begin_known(struct call *call, enum call_id id, const struct origin *origin,
                                    bool is_traced)
{
    struct thread *thread = thread_self;
    if (unlikely(!thread))
        return false;
    uintptr_t key = site_key(origin, load_relaxed(&path_epoch), is_traced);
    const struct site *site = site_for(thread, id, origin);
    if (unlikely(site->key != key) || unlikely(site->parent != thread->current) ||
        unlikely(thread->busy))
        return false;
    *call = (struct call){
        .thread = thread, .span.path = site->path, .is_known = true, .is_traced = is_traced};
    return true;
}

ALWAYS_INLINE void call_step_in(struct call *call, enum call_id id, const struct origin *origin)
{
    struct thread *thread = call->thread;
    if (!call->is_known) {
        call->outer_inside = thread->inside;
        call->outer = mpi_of(thread)->innermost;
    }
    call->span.parent = thread->current;
    if (!call->outer_inside)
        thread->outside = call->span.parent;
    thread->inside = origin->stack;
    mpi_of(thread)->innermost = id;
    thread->current = call->span.path;
}

ALWAYS_INLINE void call_step_out(const struct call *call)
{
    struct thread *thread = call->thread;
    thread->current = call->span.parent;
    thread->inside = call->outer_inside;
    if (!call->is_known)
        mpi_of(thread)->innermost = call->outer;
}

ALWAYS_INLINE void call_enter(struct call *call, enum call_id id, const struct origin *origin)
{
    struct thread *thread = call->thread;
    if (!call->is_known)
        watch_path(thread, WATCH_OPEN, call->span.path);
    call_step_in(call, id, origin);
    call->span.start = call->is_known ? clock_counter() : clock_ticks();
    store_release(&call->span.path->opened, call->span.start);
    if (call->is_traced)
        stream_add_inline(thread->stream, POOL_ENTER_CALL, call->span.path, call->span.start);
    else if (!call->is_known && unlikely(thread->stream))
        call_trace(thread, POOL_ENTER_CALL, call->span.path, call->span.start);
}

/* Returns the call's ticks. */
ALWAYS_INLINE uint64_t call_leave(const struct call *call)
{
    struct thread *thread = call->thread;
    uint64_t end = call->is_known ? clock_counter() : clock_ticks();
    uint64_t ticks = path_count_call(call->span.path, end - call->span.start);
    mpi_of(thread)->pacer.read_at = end;
    if (!call->is_known)
        watch_path(thread, WATCH_CLOSE, call->span.path);
    call_step_out(call);
    if (call->is_traced) {
        thread->stream->skips_messages = false;
        stream_add_inline(thread->stream, POOL_LEAVE_CALL, call->span.path, end);
    } else if (!call->is_known && unlikely(thread->stream)) {
        call_trace(thread, POOL_LEAVE_CALL, call->span.path, end);
    }
    return ticks;
}

/* In place of call_leave, for a call that may be throttled. */
ALWAYS_INLINE void call_leave_paced(const struct call *call)
{
    pace_follow(call->thread, call->span.path, call_leave(call));
}

/* In place of call_enter. False, with nothing done, if the call is to be timed. */
ALWAYS_INLINE bool call_enter_untimed(struct call *call, enum call_id id,
                                      const struct origin *origin)
{
    struct thread *thread = call->thread;
    const struct pacer *pacer = &mpi_of(thread)->pacer;
    if (!pace_spares(pacer, call->span.path) ||
        (!call->is_known && (thread->inside || watch_is_on())))
        return false;
    call_step_in(call, id, origin);
    call->span.start = pacer->beat;
    store_release(&call->span.path->opened, pacer->read_at);
    return true;
}

ALWAYS_INLINE void call_leave_untimed(const struct call *call)
{
    pace_count_untimed(call->thread, call->span.path, call->span.start);
    call_step_out(call);
}

/* A paused call still passes through its wrapper, but counts nothing. */
ALWAYS_INLINE bool call_is_muted(const struct call *call)
{
    return !call->is_known && unlikely(call->span.path->muted);
}
