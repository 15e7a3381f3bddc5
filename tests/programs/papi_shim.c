/* A preload that makes PAPI work the same on any machine. libpfm shows it the kernel's "perf"
 * events as the CPU's own, and no other PMU; and its probes for a PMU get the task clock. */
#include <dlfcn.h>
#include <linux/perf_event.h>
#include <stdarg.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

/* The start of libpfm's pfm_pmu_info_t. */
struct pmu {
    const char *name, *description;
    size_t size;
    int id, type, events, first_event, longest_encoding, counters, fixed_counters;
    unsigned is_present : 1;
};

enum {
    CORE = 1
};

__attribute__((visibility("default"))) int pfm_get_pmu_info(int id, struct pmu *pmu);

int pfm_get_pmu_info(int id, struct pmu *pmu)
{
    void *libpfm = dlopen("libpfm.so.4", RTLD_NOW | RTLD_NOLOAD);
    int result = ((__typeof__(pfm_get_pmu_info) *)dlsym(libpfm, "pfm_get_pmu_info"))(id, pmu);
    if (result == 0 && strcmp(pmu->name, "perf") == 0) {
        pmu->type = CORE;
        pmu->counters = 8;
    } else if (result == 0) {
        pmu->is_present = 0;
    }
    return result;
}

#ifndef PAPI_ALONE /* a benchmark leaves system calls as they are */

static long (*next_syscall)(long, ...);

static int is_papi(void *address)
{
    Dl_info object;
    return dladdr(address, &object) && strstr(object.dli_fname, "/libpapi.so");
}

long syscall(long number, ...)
{
    long a[6];
    va_list arguments;
    va_start(arguments, number);
    for (int i = 0; i < 6; i++)
        a[i] = va_arg(arguments, long);
    va_end(arguments);

    struct perf_event_attr changed;
    const struct perf_event_attr *given = (const struct perf_event_attr *)a[0];
    if (number == SYS_perf_event_open && given->type == PERF_TYPE_HARDWARE &&
        given->config == PERF_COUNT_HW_INSTRUCTIONS && is_papi(__builtin_return_address(0))) {
        changed = *given;
        changed.type = PERF_TYPE_SOFTWARE;
        changed.config = PERF_COUNT_SW_TASK_CLOCK;
        a[0] = (long)&changed;
    }
    if (!next_syscall)
        next_syscall = (long (*)(long, ...))dlsym(RTLD_NEXT, "syscall");
    return next_syscall(number, a[0], a[1], a[2], a[3], a[4], a[5]);
}

#endif
