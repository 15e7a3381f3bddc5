/* PAPI_overflow, with an event set for each thread. */
#include <fcntl.h>
#include <linux/perf_event.h>
#include <pthread.h>
#include <signal.h>
#include <string.h>
#include <sys/syscall.h>

#include "agent/sampling/capture.h"
#include "agent/sampling/source.h"
#include "support/cleanup.h"
#include "support/counters/papi_loader.h"

#define PAPI_SIGNAL (SIGRTMIN + 2)
#define MOST_FDS 65536

static const struct papi *papi;
static int code, period;
static int highest_fd; /* that PAPI has got for us */
static __thread int own_fd __attribute__((tls_model("initial-exec")));
static __thread int own_set __attribute__((tls_model("initial-exec"))) = PAPI_NO_SET;

static void on_overflow(int set, void *address, long long vector, void *context)
{
    (void)set, (void)address, (void)vector;
    capture_sample(context, (uint64_t)period);
}

static void end_set(void)
{
    long long count;
    papi->stop(own_set, &count);
    papi->cleanup_eventset(own_set);
    papi->destroy_eventset(&own_set);
    papi->unregister_thread();
}

static bool signals_this_thread(int fd)
{
    struct f_owner_ex owner;
    return syscall(SYS_fcntl, fd, F_GETSIG) == PAPI_SIGNAL &&
           syscall(SYS_fcntl, fd, F_GETOWN_EX, &owner) == 0 && owner.pid == syscall(SYS_gettid);
}

/* If the program has closed PAPI's descriptor, the number may be one of its own files by now. */
static void stop_thread(void)
{
    if (signals_this_thread(own_fd))
        end_set();
}

static void find_descriptor(void)
{
    for (own_fd = 0; own_fd < MOST_FDS && !signals_this_thread(own_fd);)
        own_fd++;
    int known = load_relaxed(&highest_fd);
    while (known < own_fd && !__atomic_compare_exchange_n(&highest_fd, &known, own_fd, false,
                                                          __ATOMIC_SEQ_CST, __ATOMIC_RELAXED))
        continue;
}

static int start_thread(struct error *why)
{
    int result = papi->create_eventset(&own_set);
    if (result == PAPI_DONE)
        result = papi->add_event(own_set, code);
    if (result == PAPI_DONE)
        result = papi->overflow(own_set, code, period, 0, on_overflow);
    if (result == PAPI_DONE)
        result = papi->start(own_set);
    if (result != PAPI_DONE) {
        end_set();
        return error_set(why, "PAPI cannot sample it: %s", papi->strerror(result));
    }
    find_descriptor();
    return 0;
}

/* PAPI cannot be called from here, nor for other threads. Its descriptors are the perf events that
 * send this signal. */
static void stop_all(void)
{
    for (int fd = 0; fd <= load_relaxed(&highest_fd); fd++) {
        if (syscall(SYS_fcntl, fd, F_GETSIG) == PAPI_SIGNAL &&
            syscall(SYS_ioctl, fd, PERF_EVENT_IOC_DISABLE, 0) == 0)
            syscall(SYS_fcntl, fd, F_SETFL, O_NONBLOCK);
    }
}

static int find_event(const char *name, struct error *why)
{
    struct papi_event known;
    const char *cpu_fault = papi_cpu_fault();
    if (cpu_fault)
        return error_set(why, "PAPI does not work on this CPU (%s)", cpu_fault);
    if (papi->event_name_to_code(name, &code) != PAPI_DONE || !papi_describe(code, &known))
        return error_set(why, "PAPI knows no such event here (see: perfq events)");
    if (!known.is_native && known.term_count == 0)
        return error_set(why, "PAPI does not have it on this CPU (see: perfq events)");
    if (!known.is_native && known.derived[0] && strcmp(known.derived, "NOT_DERIVED") != 0)
        return error_set(why, "it is derived, so cannot overflow; try its part %s", known.terms[0]);
    /* For the others PAPI polls by a timer, whose signal would interrupt system calls. */
    if (known.is_native && strcmp(known.component, "perf_event") != 0)
        return error_set(why, "only events of the CPU and the kernel can overflow");
    return 0;
}

const struct source *source_overflow(const struct sample_event *event, struct error *why)
{
    static struct source source = {start_thread, stop_thread, stop_all, 0};
    source.signal = PAPI_SIGNAL;
    period = (int)event->period;
    if (papi_is_programs()) /* a thread can run one event set, and that is the program's */
        error_set(why, "the program uses PAPI itself");
    else if (!source_may_take(source.signal))
        error_set(why, "the program has its own use for SIGRTMIN+2, PAPI's signal");
    else if ((papi = papi_load(why)) && find_event(event->name, why) == 0) {
        papi->thread_init((unsigned long (*)(void))pthread_self);
        return &source;
    }
    return NULL;
}
