/* A timer on each thread's time in user mode. That clock stands still inside a system call, so the
 * signal interrupts none. */
#include <signal.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <time.h>

#include "agent/sampling/capture.h"
#include "agent/sampling/source.h"
#include "support/cleanup.h"

/* The kernel's id for it, which the C library has no name for: thread 0, per thread, user mode. */
#define OWN_USER_CLOCK ((clockid_t)(~0U << 3 | 4 | 1))

static uint64_t period_ns;
static struct source source;
static int timers[4096]; /* the kernel's ids plus 1; 0 where free */
static __thread uint64_t sampled_until __attribute__((tls_model("initial-exec")));
static __thread int *own_timer __attribute__((tls_model("initial-exec")));

static uint64_t user_time_ns(void)
{
    KEEP_ERRNO;
    struct rusage usage = {0};
    syscall(SYS_getrusage, RUSAGE_THREAD, &usage);
    return (uint64_t)usage.ru_utime.tv_sec * 1000000000 + (uint64_t)usage.ru_utime.tv_usec * 1000;
}

/* The timer's clock only counts the kernel's ticks, which miss much of a thread that shares its
 * core. So a sample stands for the time that has really passed. */
static void on_signal(int number, siginfo_t *details, void *context)
{
    (void)number;
    if (details->si_code != SI_TIMER)
        return;
    uint64_t now = user_time_ns();
    capture_sample(context, now - sampled_until);
    sampled_until = now;
}

static void end_timer(int *place)
{
    int timer = __atomic_exchange_n(place, 0, __ATOMIC_ACQ_REL);
    if (timer)
        syscall(SYS_timer_delete, timer - 1);
}

static int start_thread(struct error *why)
{
    struct sigevent event = {.sigev_notify = SIGEV_THREAD_ID, .sigev_signo = source.signal};
    event._sigev_un._tid = (pid_t)syscall(SYS_gettid);
    int timer;
    if (syscall(SYS_timer_create, OWN_USER_CLOCK, &event, &timer) < 0)
        return error_errno(why, "cannot make a timer");
    for (size_t i = 0; i < LENGTH(timers) && !own_timer; i++) {
        if (__atomic_compare_exchange_n(&timers[i], &(int){0}, timer + 1, false, __ATOMIC_SEQ_CST,
                                        __ATOMIC_RELAXED))
            own_timer = &timers[i];
    }
    if (!own_timer) {
        syscall(SYS_timer_delete, timer);
        return error_set(why, "there are more than %zu threads at once", LENGTH(timers));
    }
    sampled_until = user_time_ns();
    struct timespec period = {(time_t)(period_ns / 1000000000), (long)(period_ns % 1000000000)};
    syscall(SYS_timer_settime, timer, 0, &(struct itimerspec){period, period}, NULL);
    return 0;
}

static void stop_thread(void)
{
    if (own_timer)
        end_timer(TAKE(own_timer));
}

static void stop_all(void)
{
    for (size_t i = 0; i < LENGTH(timers); i++)
        end_timer(&timers[i]);
}

/* Few programs use this signal, and by default it is ignored: one that strays kills nothing. */
const struct source *source_timer(uint64_t period, struct error *why)
{
    period_ns = period;
    source = (struct source){start_thread, stop_thread, stop_all, SIGURG};
    struct sigaction action = {.sa_sigaction = on_signal,
                               .sa_flags = SA_SIGINFO | SA_RESTART | SA_ONSTACK};
    if (source_may_take(source.signal) && sigaction(source.signal, &action, NULL) == 0)
        return &source;
    error_set(why, "the program has its own use for SIGURG, the timer's signal");
    return NULL;
}
