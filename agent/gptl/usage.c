#include "agent/gptl/usage.h"

#include <stdio.h>
#include <string.h>
#include <sys/resource.h>

#include "agent/core/quiet.h"
#include "agent/gptl/faults.h"
#include "agent/gptl/settings.h"
#include "agent/gptl/ticks.h"
#include "support/cleanup.h"
#include "support/files.h"

#define MIB (1024.0 * 1024.0)

static struct rusage own_usage(void)
{
    struct rusage usage = {0};
    getrusage(RUSAGE_SELF, &usage);
    return usage;
}

static double seconds_of(struct timeval time)
{
    return (double)time.tv_sec + (double)time.tv_usec / 1e6;
}

static double peak_mib(void)
{
    return (double)own_usage().ru_maxrss / 1024;
}

struct cpu_time usage_cpu_time(void)
{
    struct rusage usage = own_usage();
    return (struct cpu_time){seconds_of(usage.ru_utime), seconds_of(usage.ru_stime)};
}

void usage_watch_memory(const char *event, const char *name)
{
    static double said_mib;
    KEEP_ERRNO;
    double mib = peak_mib();
    if (mib <= said_mib * (1 + settings.memory_growth / 100.0))
        return;
    said_mib = mib;
    fprintf(stderr, "%s %s RSS grew to %8.2f MB\n", event, name, mib);
}

int GPTLstamp(double *wall, double *user, double *system)
{
    if (fault_too_early(__func__))
        return -1;
    struct cpu_time cpu = usage_cpu_time();
    *wall = ticks_seconds_since_start();
    *user = cpu.user_s;
    *system = cpu.system_s;
    return 0;
}

int GPTLget_memusage(float *peak)
{
    OWN_CALLS;
    *peak = (float)peak_mib();
    return 0;
}

int GPTLget_procsiz(float *size, float *resident)
{
    OWN_CALLS;
    KEEP_ERRNO;
    char pages[128], *rest;
    if (read_small_file("/proc/self/statm", pages, sizeof pages) < 0)
        return fault_error(__func__, "cannot read /proc/self/statm: %s", strerror(errno));
    double page_mib = (double)sysconf(_SC_PAGESIZE) / MIB;
    *size = (float)((double)strtoull(pages, &rest, 10) * page_mib);
    *resident = (float)((double)strtoull(rest, NULL, 10) * page_mib);
    return 0;
}

int GPTLprint_memusage(const char *label)
{
    OWN_CALLS;
    KEEP_ERRNO;
    printf("%s: %s rss=%f MB\n", __func__, label, peak_mib());
    return 0;
}

int GPTLprint_rusage(const char *label)
{
    OWN_CALLS;
    KEEP_ERRNO;
    struct rusage usage = own_usage();
    printf("%s: %s usr=%f s sys=%f s maxrss=%ld KiB minflt=%ld majflt=%ld\n", __func__, label,
           seconds_of(usage.ru_utime), seconds_of(usage.ru_stime), usage.ru_maxrss, usage.ru_minflt,
           usage.ru_majflt);
    return 0;
}
