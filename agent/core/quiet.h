/* Keeps the program's probes out of the agent's own work.
 *
 * A probe can come from a signal handler, or from a malloc that the agent itself has called. If it
 * then needed a lock that its thread holds, the program would hang. */
#pragma once

#include <stdbool.h>

#include "support/cleanup.h"
#include "support/macros.h"

/* Until the matching quiet_end, this thread takes no signal, cannot be cancelled, and its probes do
 * nothing. They nest. */
void quiet_begin(void);
void quiet_end(void);

/* For a thread of the agent, or one that is ending. It leaves signals alone. */
void quiet_for_good(void);

/* ThreadSanitizer sees our calls of the C library but not our atomics, so it would find races and
 * fail the program. A quiet stretch is hidden from it already. A thread must not end hidden. */
void quiet_hide_accesses(bool hidden);
bool quiet_is_sanitized(void);

bool quiet_now(void);

static inline void cleanup_quiet(const int *kept)
{
    quiet_end();
    errno = *kept;
}

/* Quiet to the end of the enclosing block, where errno is restored too. */
#define QUIET                                                               \
    CLEANUP(cleanup_quiet) __attribute__((unused)) const int quiet = errno; \
    quiet_begin()

/* Hears of each outermost stretch, from inside it. May be NULL. */
extern void (*quiet_listener)(bool begins) __attribute__((visibility("hidden")));

/* The thread's state for probes: NULL before the first of them, and while it is quiet. */
extern __thread struct thread *thread_probed
    __attribute__((tls_model("initial-exec"), visibility("hidden")));

/* The trace groups' libraries share these two with the agent. The thread is NULL whenever its
 * traced calls must take the slow way, which sets it again. */
extern EXPORT __thread struct thread *perfd_thread_traced
    __attribute__((tls_model("initial-exec")));
extern EXPORT __thread bool perfd_owns_calls __attribute__((tls_model("initial-exec")));

extern __thread unsigned quiet_depth
    __attribute__((tls_model("initial-exec"), visibility("hidden")));

/* True if the thread's calls of the C library are perfd's. For the agent's own library. */
ALWAYS_INLINE bool quiet_owns_calls(void)
{
    return quiet_depth > 0 || perfd_owns_calls;
}

struct own_calls {
    struct thread *traced;
    bool owned;
};

static inline struct own_calls own_calls_begin(void)
{
    struct own_calls before = {perfd_thread_traced, perfd_owns_calls};
    perfd_owns_calls = true;
    __atomic_signal_fence(__ATOMIC_SEQ_CST);
    perfd_thread_traced = NULL;
    __atomic_signal_fence(__ATOMIC_SEQ_CST);
    return before;
}

static inline void own_calls_end(const struct own_calls *before)
{
    __atomic_signal_fence(__ATOMIC_SEQ_CST);
    perfd_thread_traced = before->traced;
    perfd_owns_calls = before->owned;
}

/* To the end of the enclosing block, no trace group counts the thread's calls. QUIET does that too,
 * but this makes no system call. */
#define OWN_CALLS          \
    CLEANUP(own_calls_end) \
    __attribute__((unused)) const struct own_calls own_calls = own_calls_begin()
