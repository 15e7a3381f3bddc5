/* Checks of what the kernel and PAPI give: counters, samples and the clock. */
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>

#include "cli/perfq/doctor/check.h"
#include "proto/clock.h"
#include "support/cleanup.h"
#include "support/counters/event_probe.h"
#include "support/files.h"

#define PAGES 64
#define RING_PAGES 8
#define SAMPLE_PERIOD_NS 1000000
#define SAMPLING_TRIAL_NS 200000000
#define CLOCK_SOURCE "/sys/devices/system/clocksource/clocksource0/current_clocksource"

/* For perf_event_open's errno. */
static const char *access_remedy(int failure)
{
    if (failure == EACCES && perf_event_paranoia() > 2)
        return "Have the admin run: sysctl kernel.perf_event_paranoid=2";
    if (failure == EACCES || failure == EPERM || failure == ENOSYS)
        return "Let the container or its seccomp profile call perf_event_open, as with "
               "--cap-add PERFMON; timings are recorded without it";
    return "On a virtual machine, have the host pass its PMU on. Until then, the kernel's own "
           "events work: perfd-wrap -c software";
}

/* What the event counts while fresh pages are touched; -1 with errno if it cannot. */
static int64_t count_touches(const char *name, struct error *why)
{
    struct perf_event_attr attributes = perf_event_attributes(perf_event_find(name));
    AUTO_CLOSE int fd = perf_event_open(&attributes, 0, -1);
    if (fd < 0)
        return perf_event_explain(&attributes, why);
    size_t page = (size_t)getpagesize();
    volatile char *memory =
        mmap(NULL, PAGES * page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    for (size_t i = 0; memory != MAP_FAILED && i < PAGES; i++)
        memory[i * page] = 1;
    int64_t count;
    return read(fd, &count, sizeof count) == sizeof count ? count
                                                          : error_errno(why, "cannot read it");
}

void check_counters(const struct patient *patient)
{
    struct error why;
    int64_t faults = count_touches("perf::PAGE-FAULTS", &why);
    if (faults < 0)
        verdict(patient, HEALTH_WARNING, access_remedy(errno), "nothing can be counted: %s",
                why.text);
    else if (faults == 0)
        verdict(patient, HEALTH_WARNING, "Run outside this sandbox",
                "counters open, but stay at 0");
    else if (count_touches("perf::CONTEXT-SWITCHES", &why) < 0)
        verdict(patient, HEALTH_OK, NULL,
                "the kernel's events count, except context switches and migrations: %s", why.text);
    else
        verdict(patient, HEALTH_OK, NULL, "the kernel's events count");
}

void check_hardware(const struct patient *patient)
{
    struct error why;
    if (count_touches("perf::TASK-CLOCK", &why) < 0) {
        verdict(patient, HEALTH_SKIPPED, NULL, "no counter can be opened");
        return;
    }
    int64_t instructions = count_touches("perf::INSTRUCTIONS", &why);
    if (instructions < 0)
        verdict(patient, HEALTH_WARNING, access_remedy(errno), "instructions cannot be counted: %s",
                why.text);
    else if (instructions == 0)
        verdict(patient, HEALTH_WARNING,
                "Have the admin name the site's monitor in perfd.conf, so that jobs pause it",
                "the counter of instructions stays at 0: something else holds the hardware");
    else
        verdict(patient, HEALTH_OK, NULL, "the CPU's counters count");
}

struct tally {
    int presets, working;
};

static void try_preset(const struct papi_event *event, void *data)
{
    struct tally *tally = data;
    struct event_recipe recipe;
    struct error why;
    tally->presets++;
    tally->working +=
        event_probe(event->name, &recipe, &why) == 0 && recipe.source != EVENT_GENERIC;
}

void check_papi(const struct patient *patient)
{
    struct error why;
    const struct papi *papi = papi_load(&why);
    if (!papi) {
        verdict(patient, HEALTH_WARNING,
                "Install PAPI or load its module; without it there are only the groups generic "
                "and software",
                "%s", why.text);
        return;
    }
    struct tally tally = {0};
    papi_list(false, try_preset, &tally);
    int major = papi->version >> 24, minor = papi->version >> 16 & 0xff;
    if (tally.working > 0)
        verdict(patient, HEALTH_OK, NULL, "PAPI %d.%d counts %d of its %d presets here", major,
                minor, tally.working, tally.presets);
    else
        verdict(patient, HEALTH_WARNING,
                "If the CPU's counters count, put a newer PAPI on LD_LIBRARY_PATH. The groups "
                "generic and software need none",
                "PAPI %d.%d counts none of its presets here%s%s", major, minor,
                papi_cpu_fault() ? ": " : "", papi_cpu_fault() ? papi_cpu_fault() : "");
}

void check_sampling(const struct patient *patient)
{
    const char *by_timer = "perfd-wrap --sample HZ then samples by a timer and signals";
    struct perf_event_attr attributes = perf_event_attributes(perf_event_find("TASK-CLOCK"));
    attributes.sample_period = SAMPLE_PERIOD_NS;
    attributes.sample_type = PERF_SAMPLE_IP | PERF_SAMPLE_CALLCHAIN;
    attributes.exclude_callchain_kernel = true;
    AUTO_CLOSE int fd = perf_event_open(&attributes, 0, -1);
    struct error why, remedy;
    if (fd < 0) {
        error_set(&remedy, "%s. %s", access_remedy(errno), by_timer);
        perf_event_explain(&attributes, &why);
        verdict(patient, HEALTH_WARNING, remedy.text, "jobs are not sampled by default: %s",
                why.text);
        return;
    }
    struct perf_event_mmap_page *ring = mmap(NULL, (1 + RING_PAGES) * (size_t)getpagesize(),
                                             PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
    if (ring == MAP_FAILED) {
        verdict(patient, HEALTH_WARNING, "Raise ulimit -l, or kernel.perf_event_mlock_kb",
                "there is no memory for the kernel's samples: %s", strerror(errno));
        return;
    }
    /* Most of the time must pass in user mode, where samples are taken. */
    uint64_t end = clock_ns(CLOCK_THREAD_CPUTIME_ID) + SAMPLING_TRIAL_NS;
    while (!load_acquire(&ring->data_head) && clock_ns(CLOCK_THREAD_CPUTIME_ID) < end) {
        for (volatile int spin = 0; spin < 100000; spin++)
            continue;
    }
    if (load_acquire(&ring->data_head))
        verdict(patient, HEALTH_OK, NULL, "the kernel takes samples, with no signals");
    else
        verdict(patient, HEALTH_WARNING, by_timer, "the kernel agrees to sample, but does not");
}

/* The least of many tries, so that a busy node does not show. */
static double read_cost_ns(bool by_counter)
{
    const int reads = 200;
    uint64_t least = UINT64_MAX;
    for (int try = 0; try < 50; try++) {
        uint64_t start = clock_ns(CLOCK_MONOTONIC);
        for (int i = 0; i < reads; i++)
            (void)(by_counter ? clock_counter() : clock_ns(CLOCK_MONOTONIC));
        uint64_t took = clock_ns(CLOCK_MONOTONIC) - start;
        least = took < least ? took : least;
    }
    return (double)least / reads;
}

void check_clock(const struct patient *patient)
{
    char source[64];
    read_small_file(CLOCK_SOURCE, source, sizeof source);
    source[strcspn(source, "\n")] = '\0';
    if (clock_counter_trusted())
        verdict(patient, HEALTH_OK, NULL, "the cycle counter (%s), at %.0f ns a reading", source,
                read_cost_ns(true));
    else
        verdict(patient, HEALTH_WARNING,
                "Times are right, but cost more. If the CPU's counter is steady, the admin can "
                "boot with clocksource=tsc",
                "the kernel keeps time by %s, so perfd calls clock_gettime, at %.0f ns a reading",
                source[0] ? source : "an unknown source", read_cost_ns(false));
}
