/* A preload that plays a PMU with four counters, by the kernel's software events: cycles are the
 * task clock, and all others are page faults. PMU says what else it does:
 *
 *   turns      its events count on the first CPU alone, so the kernel reports them as multiplexed
 *   forbidden  no event at all may be opened */
#include <dlfcn.h>
#include <errno.h>
#include <linux/perf_event.h>
#include <sched.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#define COUNTERS 4

static long (*next_syscall)(long, ...);

static int is_mode(const char *mode)
{
    const char *chosen = getenv("PMU");
    return chosen && strcmp(chosen, mode) == 0;
}

static int first_cpu(void)
{
    cpu_set_t allowed;
    int cpu = 0;
    while (sched_getaffinity(0, sizeof allowed, &allowed) == 0 && !CPU_ISSET(cpu, &allowed))
        cpu++;
    return cpu;
}

static long open_event(struct perf_event_attr event, long thread, long cpu, int group, long flags)
{
    static __thread int members;
    if (is_mode("forbidden")) {
        errno = EPERM;
        return -1;
    }
    if (event.type != PERF_TYPE_SOFTWARE) {
        members = group < 0 ? 1 : members + 1;
        if (members > COUNTERS) {
            errno = EINVAL;
            return -1;
        }
        int is_cycles =
            event.type == PERF_TYPE_HARDWARE && event.config == PERF_COUNT_HW_CPU_CYCLES;
        event.type = PERF_TYPE_SOFTWARE;
        event.config = is_cycles ? PERF_COUNT_SW_TASK_CLOCK : PERF_COUNT_SW_PAGE_FAULTS;
        cpu = is_mode("turns") ? first_cpu() : cpu;
    }
    return next_syscall(SYS_perf_event_open, &event, thread, cpu, group, flags);
}

long syscall(long number, ...)
{
    long a[6];
    va_list arguments;
    va_start(arguments, number);
    for (int i = 0; i < 6; i++)
        a[i] = va_arg(arguments, long);
    va_end(arguments);
    if (!next_syscall)
        next_syscall = (long (*)(long, ...))dlsym(RTLD_NEXT, "syscall");
    if (number == SYS_perf_event_open)
        return open_event(*(struct perf_event_attr *)a[0], a[1], a[2], (int)a[3], a[4]);
    return next_syscall(number, a[0], a[1], a[2], a[3], a[4], a[5]);
}
