#include "support/perf_event.h"

#include <fcntl.h>
#include <limits.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>

#include "support/cleanup.h"

#define PREFIX "perf::"
#define HARDWARE(event) PERF_TYPE_HARDWARE, PERF_COUNT_HW_##event, false
#define SOFTWARE(event, is_in_kernel) PERF_TYPE_SOFTWARE, PERF_COUNT_SW_##event, is_in_kernel
#define CACHE(cache, operation, result)                                         \
    PERF_TYPE_HW_CACHE,                                                         \
        PERF_COUNT_HW_CACHE_##cache | PERF_COUNT_HW_CACHE_OP_##operation << 8 | \
            PERF_COUNT_HW_CACHE_RESULT_##result << 16,                          \
        false

const struct perf_event perf_events[] = {
    {PREFIX "CYCLES", "PAPI_TOT_CYC CPU-CYCLES PERF_COUNT_HW_CPU_CYCLES ", HARDWARE(CPU_CYCLES),
     "Processor cycles"},
    {PREFIX "INSTRUCTIONS", "PAPI_TOT_INS PERF_COUNT_HW_INSTRUCTIONS ", HARDWARE(INSTRUCTIONS),
     "Instructions completed"},
    {PREFIX "REF-CYCLES", "PAPI_REF_CYC PERF_COUNT_HW_REF_CPU_CYCLES ", HARDWARE(REF_CPU_CYCLES),
     "Cycles at the nominal frequency"},
    {PREFIX "BRANCHES", "PAPI_BR_INS BRANCH-INSTRUCTIONS PERF_COUNT_HW_BRANCH_INSTRUCTIONS ",
     HARDWARE(BRANCH_INSTRUCTIONS), "Branch instructions"},
    {PREFIX "BRANCH-MISSES", "PAPI_BR_MSP PERF_COUNT_HW_BRANCH_MISSES ", HARDWARE(BRANCH_MISSES),
     "Branches that were mispredicted"},
    {PREFIX "CACHE-REFERENCES", "PERF_COUNT_HW_CACHE_REFERENCES ", HARDWARE(CACHE_REFERENCES),
     "Accesses to an outer cache, usually the last"},
    {PREFIX "CACHE-MISSES", "PERF_COUNT_HW_CACHE_MISSES ", HARDWARE(CACHE_MISSES),
     "Misses in an outer cache, usually the last"},
    {PREFIX "STALLED-CYCLES-FRONTEND",
     "IDLE-CYCLES-FRONTEND PERF_COUNT_HW_STALLED_CYCLES_FRONTEND ",
     HARDWARE(STALLED_CYCLES_FRONTEND), "Cycles with no instruction to issue"},
    {PREFIX "STALLED-CYCLES-BACKEND", "IDLE-CYCLES-BACKEND PERF_COUNT_HW_STALLED_CYCLES_BACKEND ",
     HARDWARE(STALLED_CYCLES_BACKEND), "Cycles spent waiting for data or an execution unit"},
    {PREFIX "L1-DCACHE-LOADS", "", CACHE(L1D, READ, ACCESS), "Loads from the level 1 data cache"},
    {PREFIX "L1-DCACHE-LOAD-MISSES", "PAPI_L1_LDM ", CACHE(L1D, READ, MISS),
     "Loads that missed the level 1 data cache"},
    {PREFIX "L1-ICACHE-LOAD-MISSES", "PAPI_L1_ICM ", CACHE(L1I, READ, MISS),
     "Misses in the level 1 instruction cache"},
    {PREFIX "LLC-LOADS", "", CACHE(LL, READ, ACCESS), "Loads from the last cache"},
    {PREFIX "LLC-LOAD-MISSES", "", CACHE(LL, READ, MISS), "Loads that missed the last cache"},
    {PREFIX "DTLB-LOAD-MISSES", "", CACHE(DTLB, READ, MISS), "Loads that missed the data TLB"},
    {PREFIX "ITLB-LOAD-MISSES", "PAPI_TLB_IM ", CACHE(ITLB, READ, MISS),
     "Misses in the instruction TLB"},
    {PREFIX "TASK-CLOCK", "PERF_COUNT_SW_TASK_CLOCK ", SOFTWARE(TASK_CLOCK, false),
     "Nanoseconds on a CPU"},
    {PREFIX "CPU-CLOCK", "PERF_COUNT_SW_CPU_CLOCK ", SOFTWARE(CPU_CLOCK, false),
     "Nanoseconds on a CPU, by the CPU's own clock"},
    {PREFIX "PAGE-FAULTS", "FAULTS PERF_COUNT_SW_PAGE_FAULTS ", SOFTWARE(PAGE_FAULTS, false),
     "Page faults"},
    {PREFIX "MINOR-FAULTS", "PERF_COUNT_SW_PAGE_FAULTS_MIN ", SOFTWARE(PAGE_FAULTS_MIN, false),
     "Page faults that needed no I/O"},
    {PREFIX "MAJOR-FAULTS", "PERF_COUNT_SW_PAGE_FAULTS_MAJ ", SOFTWARE(PAGE_FAULTS_MAJ, false),
     "Page faults that waited for I/O"},
    {PREFIX "CONTEXT-SWITCHES", "CS PERF_COUNT_SW_CONTEXT_SWITCHES ",
     SOFTWARE(CONTEXT_SWITCHES, true), "Times that a thread gave up or lost its CPU"},
    {PREFIX "CPU-MIGRATIONS", "MIGRATIONS PERF_COUNT_SW_CPU_MIGRATIONS ",
     SOFTWARE(CPU_MIGRATIONS, true), "Moves of a thread to another CPU"},
};
const size_t perf_event_count = LENGTH(perf_events);

static const char *without_prefix(const char *name)
{
    return strncasecmp(name, PREFIX, strlen(PREFIX)) == 0 ? name + strlen(PREFIX) : name;
}

static bool has_alias(const struct perf_event *event, const char *name)
{
    size_t length = strlen(name);
    for (const char *alias = event->aliases, *end; (end = strchr(alias, ' ')); alias = end + 1) {
        if ((size_t)(end - alias) == length && strncasecmp(alias, name, length) == 0)
            return true;
    }
    return false;
}

const struct perf_event *perf_event_find(const char *name)
{
    name = without_prefix(name);
    for (const struct perf_event *event = perf_events; event < perf_events + perf_event_count;
         event++) {
        if (strcasecmp(without_prefix(event->name), name) == 0 || has_alias(event, name))
            return event;
    }
    return NULL;
}

struct perf_event_attr perf_event_attributes(const struct perf_event *event)
{
    return (struct perf_event_attr){
        .size = sizeof(struct perf_event_attr),
        .type = event->type,
        .config = event->config,
        .exclude_kernel = !event->is_in_kernel,
        .exclude_hv = true,
    };
}

static bool is_fatal;

int perf_event_open(struct perf_event_attr *attributes, pid_t thread, int group)
{
    if (is_fatal) {
        errno = EPERM;
        return -1;
    }
    return (int)syscall(SYS_perf_event_open, attributes, thread, -1, group, PERF_FLAG_FD_CLOEXEC);
}

/* The kernel checks the right to it before it looks for the thread, which is none. */
int perf_events_check(struct error *why)
{
    struct perf_event_attr attributes = perf_event_attributes(perf_event_find("TASK-CLOCK"));
    bool is_refused = perf_event_open(&attributes, INT_MAX, -1) < 0 && errno != ESRCH;
    return is_refused ? perf_event_explain(&attributes, why) : 0;
}

bool perf_events_are_forbidden(void)
{
    struct error why;
    if (prctl(PR_GET_SECCOMP) > 0) {
        /* With no signal at its end, which a program that we become could find pending. */
        pid_t child = (pid_t)syscall(SYS_clone, 0, NULL, NULL, NULL, NULL);
        if (child == 0) {
            prctl(PR_SET_DUMPABLE, 0);
            _exit(perf_events_check(&why) < 0);
        }
        int status = 0;
        is_fatal = child > 0 && waitpid(child, &status, __WCLONE) == child && WIFSIGNALED(status);
    }
    return perf_events_check(&why) < 0;
}

/* By raw calls, since the agent may ask from a thread with a table of descriptors of its own. */
int perf_event_paranoia(void)
{
    KEEP_ERRNO;
    char text[16] = "";
    long fd =
        syscall(SYS_openat, AT_FDCWD, "/proc/sys/kernel/perf_event_paranoid", O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return INT_MIN;
    long length = syscall(SYS_read, fd, text, sizeof text - 1);
    syscall(SYS_close, fd);
    return length > 0 ? (int)strtol(text, NULL, 10) : INT_MIN;
}

int perf_event_explain(const struct perf_event_attr *attributes, struct error *why)
{
    int paranoia = perf_event_paranoia(), most = attributes->exclude_kernel ? 2 : 1;
    if (errno == EACCES && paranoia > most)
        return error_set(why, "kernel.perf_event_paranoid is %d, and must be %d or less", paranoia,
                         most);
    if (errno == EACCES || errno == EPERM)
        return error_set(why, "perf_event_open is forbidden here, as by a container's rules");
    if (errno == ENOSYS)
        return error_set(why, "this kernel or container has no perf_event_open");
    if (errno == ESRCH)
        return error_set(why, "the process ended too soon");
    if (attributes->type != PERF_TYPE_SOFTWARE &&
        (errno == ENOENT || errno == EOPNOTSUPP || errno == ENODEV || errno == EINVAL))
        return error_set(why, "this CPU or virtual machine has no such hardware counter");
    return error_errno(why, "perf_event_open failed");
}
