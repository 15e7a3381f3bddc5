#include "agent/core/quiet.h"

#include <pthread.h>
#include <signal.h>
#include <stdint.h>
#include <sys/syscall.h>
#include <unistd.h>

static __thread struct {
    uint64_t signals;
    struct thread *probed;
    int cancel_state;
} own __attribute__((tls_model("initial-exec")));

void (*quiet_listener)(bool begins);

__thread struct thread *thread_probed __attribute__((tls_model("initial-exec")));
__thread unsigned quiet_depth __attribute__((tls_model("initial-exec")));

__thread struct thread *perfd_thread_traced __attribute__((tls_model("initial-exec")));
__thread bool perfd_owns_calls __attribute__((tls_model("initial-exec")));

/* The kernel's own set is a sixteenth of the C library's, and this room is scarce. */
static void set_signals(const void *blocked, uint64_t *before)
{
    syscall(SYS_rt_sigprocmask, SIG_SETMASK, blocked, before, sizeof *before);
}

/* ThreadSanitizer's, if the program has it. Each covers writes too. */
__attribute__((weak)) void AnnotateIgnoreReadsBegin(const char *file, int line);
__attribute__((weak)) void AnnotateIgnoreReadsEnd(const char *file, int line);

/* Where perfd itself is built for it, it sees the atomics, and is meant to see all else. */
#ifdef __SANITIZE_THREAD__
#define IS_CHECKED_FOR_RACES true
#else
#define IS_CHECKED_FOR_RACES false
#endif

bool quiet_is_sanitized(void)
{
    return AnnotateIgnoreReadsBegin;
}

void quiet_hide_accesses(bool hidden)
{
    if (quiet_is_sanitized() && !IS_CHECKED_FOR_RACES)
        (hidden ? AnnotateIgnoreReadsBegin : AnnotateIgnoreReadsEnd)("perfd", 0);
}

static void tell(bool begins)
{
    void (*listener)(bool) = load_acquire(&quiet_listener);
    if (listener)
        listener(begins);
}

void quiet_begin(void)
{
    if (quiet_depth == 0) {
        sigset_t all;
        sigfillset(&all);
        set_signals(&all, &own.signals);
        pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &own.cancel_state);
        own.probed = TAKE(thread_probed);
        perfd_thread_traced = NULL;
        quiet_hide_accesses(true);
    }
    if (quiet_depth++ == 0)
        tell(true);
}

void quiet_end(void)
{
    if (quiet_depth == 1)
        tell(false);
    if (--quiet_depth > 0)
        return;
    quiet_hide_accesses(false);
    if (!thread_probed)
        thread_probed = own.probed;
    int cancel_state = own.cancel_state; /* a handler may begin another stretch */
    set_signals(&own.signals, NULL);
    pthread_setcancelstate(cancel_state, NULL);
}

void quiet_for_good(void)
{
    quiet_depth++;
    thread_probed = perfd_thread_traced = NULL;
}

bool quiet_now(void)
{
    return quiet_depth > 0;
}
