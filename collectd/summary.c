#include "collectd/summary.h"

#include <pthread.h>
#include <stdio.h>
#include <string.h>
#include <sys/param.h>

#include "proto/clock.h"
#include "support/alloc.h"
#include "support/cleanup.h"
#include "support/perf_event.h"
#include "support/proc.h"
#include "support/text.h"

#define MOST_THREADS 64 /* when counting begins; later ones inherit the counters */
#define MOST_FDS_SEARCHED 2048
#define FIRST_LOOK_MS 500
#define LONGEST_LOOK_MS 60000
#define NEGLIGIBLE 0.01
#define STACK_SIZE ((size_t)128 << 10)

enum {
    TASK_CLOCK = SUMMARY_EVENTS - 2,
    PAGE_FAULTS
};

/* Two have counters of their own in many CPUs, so the set leaves most of the others free. */
const char *const summary_events[SUMMARY_EVENTS] = {
    "PAPI_TOT_CYC",
    "PAPI_TOT_INS",
    "perf::CACHE-MISSES",
    "PAPI_BR_MSP",
    [TASK_CLOCK] = "perf::TASK-CLOCK",
    [PAGE_FAULTS] = "perf::PAGE-FAULTS",
};

struct counter {
    ARRAY(int) fds;  /* one for each thread that ran when it was opened */
    uint64_t before; /* what the kernel had counted by then, where it tells */
    struct error problem;
};

struct summary {
    pid_t pid;
    int shares;
    bool is_open; /* until then, the rest belongs to the thread that opens */
    bool has_yielded;
    int64_t look_at_ms, look_every_ms;
    uint64_t library_bytes; /* at the last look */
    struct counter counters[SUMMARY_EVENTS];
};

/* The kernel takes a millisecond to list a large program's mappings. */
static bool has_new_libraries(struct summary *summary)
{
    uint64_t before = summary->library_bytes;
    summary->library_bytes = proc_memory(summary->pid).library_bytes;
    return !before || summary->library_bytes != before;
}

static bool maps_papi(pid_t pid)
{
    AUTO_FREE char *path = must_format("/proc/%d/maps", pid), *line = NULL;
    size_t size = 0;
    bool found = false;
    FILE *maps = fopen(path, "re");
    while (maps && !found && getline(&line, &size, maps) > 0)
        found = strstr(line, "/libpapi.so");
    if (maps)
        fclose(maps);
    return found;
}

/* This finds a PAPI that is linked statically, and other tools, once they count. */
static bool holds_counter(pid_t pid)
{
    static const char counter[] = "anon_inode:[perf_event]";
    AUTO_FREE char *path = must_format("/proc/%d/fd", pid);
    AUTO_CLOSEDIR DIR *fds = opendir(path);
    struct dirent *entry;
    for (int i = 0; fds && i < MOST_FDS_SEARCHED && (entry = readdir(fds)); i++) {
        char target[sizeof counter] = "";
        if (readlinkat(dirfd(fds), entry->d_name, target, sizeof target - 1) > 0 &&
            strcmp(target, counter) == 0)
            return true;
    }
    return false;
}

static void close_counter(struct counter *counter)
{
    while (counter->fds.count > 0)
        close(counter->fds.items[--counter->fds.count]);
}

static void yield(struct summary *summary)
{
    summary->has_yielded = true;
    for (int i = 0; i < SUMMARY_EVENTS; i++) {
        close_counter(&summary->counters[i]);
        error_set(&summary->counters[i].problem,
                  "the program, or --sample-on, uses PAPI or perf events");
    }
}

static void yield_if_needed(struct summary *summary)
{
    if (summary->has_yielded || clock_ms() < summary->look_at_ms)
        return;
    summary->look_every_ms = MIN(MAX(2 * summary->look_every_ms, FIRST_LOOK_MS), LONGEST_LOOK_MS);
    summary->look_at_ms = clock_ms() + summary->look_every_ms;
    if ((has_new_libraries(summary) && maps_papi(summary->pid)) || holds_counter(summary->pid))
        yield(summary);
}

/* Before Linux 5.13 the program's child processes are counted with it. */
static int open_for_thread(struct perf_event_attr *attributes, pid_t thread)
{
    int fd = perf_event_open(attributes, thread, -1);
    if (fd >= 0 || errno != EINVAL || !attributes->inherit_thread)
        return fd;
    attributes->inherit_thread = false;
    return perf_event_open(attributes, thread, -1);
}

static struct perf_event_attr attributes_of(int event)
{
    struct perf_event_attr attributes =
        perf_event_attributes(perf_event_find(summary_events[event]));
    attributes.inherit = attributes.inherit_thread = true;
    attributes.read_format = PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING;
    return attributes;
}

/* Returns how many there are, which may be more than fit. */
static size_t list_threads(pid_t pid, pid_t threads[MOST_THREADS])
{
    AUTO_FREE char *path = must_format("/proc/%d/task", pid);
    AUTO_CLOSEDIR DIR *tasks = opendir(path);
    size_t count = 0;
    for (struct dirent *entry; tasks && (entry = readdir(tasks));) {
        long thread;
        if (text_to_long(entry->d_name, 1, INT32_MAX, &thread) && count++ < MOST_THREADS)
            threads[count - 1] = (pid_t)thread;
    }
    return count;
}

/* The threads are listed first: one that starts later inherits, and must not be counted twice. */
static void open_counter(struct summary *summary, int event)
{
    struct counter *counter = &summary->counters[event];
    struct perf_event_attr attributes = attributes_of(event);
    /* Whatever is slow or wrong with the event shows here, and not between the steps below. */
    AUTO_CLOSE int trial = open_for_thread(&attributes, 0);
    if (trial < 0) {
        perf_event_explain(&attributes, &counter->problem);
        return;
    }
    pid_t threads[MOST_THREADS];
    size_t count = list_threads(summary->pid, threads);
    if (count > MOST_THREADS) {
        error_set(&counter->problem, "over %d threads ran before counting began", MOST_THREADS);
        return;
    }
    if (event == PAGE_FAULTS)
        counter->before = proc_page_faults(summary->pid);
    else if (event == TASK_CLOCK)
        proc_cpu_ns(summary->pid, &counter->before);

    for (size_t i = 0; i < count; i++) {
        int fd = open_for_thread(&attributes, threads[i]);
        if (fd >= 0) {
            *array_push(&counter->fds) = fd;
        } else if (errno != ESRCH) {
            perf_event_explain(&attributes, &counter->problem);
            close_counter(counter);
            return;
        }
    }
    if (counter->fds.count == 0)
        error_set(&counter->problem, "the process ended before counting began");
}

static void *open_counters(void *context)
{
    struct summary *summary = context;
    yield_if_needed(summary);
    for (int event = 0; event < SUMMARY_EVENTS && !summary->has_yielded; event++)
        open_counter(summary, event);
    store_release(&summary->is_open, true);
    summary_release(summary);
    return NULL;
}

struct summary *summary_start(pid_t pid)
{
    struct summary *summary = must_calloc(1, sizeof *summary);
    summary->pid = pid;
    summary->shares = 2;

    pthread_t opener;
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setdetachstate(&attributes, PTHREAD_CREATE_DETACHED);
    pthread_attr_setstacksize(&attributes, STACK_SIZE);
    if (pthread_create(&opener, &attributes, open_counters, summary) != 0)
        open_counters(summary);
    pthread_attr_destroy(&attributes);
    return summary;
}

struct summary *summary_share(struct summary *summary)
{
    if (summary)
        __atomic_add_fetch(&summary->shares, 1, __ATOMIC_RELAXED);
    return summary;
}

void summary_release(struct summary *summary)
{
    if (!summary || __atomic_sub_fetch(&summary->shares, 1, __ATOMIC_ACQ_REL) > 0)
        return;
    for (int i = 0; i < SUMMARY_EVENTS; i++) {
        close_counter(&summary->counters[i]);
        free(summary->counters[i].fds.items);
    }
    free(summary);
}

void summary_stop(struct summary *summary)
{
    if (summary && load_acquire(&summary->is_open) && !summary->has_yielded)
        yield(summary);
}

void summary_look_again(struct summary *summary)
{
    if (load_acquire(&summary->is_open))
        summary->look_at_ms = summary->look_every_ms = 0;
}

/* A counter that had to share the hardware is scaled up to the whole time. */
static struct summary_count read_counter(const struct counter *counter)
{
    struct summary_count count = {.is_counted = counter->fds.count > 0, .value = counter->before};
    snprintf(count.note, sizeof count.note, "%.*s", (int)sizeof count.note - 1,
             counter->problem.text);
    double enabled = 0, running = 0;
    for (size_t i = 0; i < counter->fds.count; i++) {
        uint64_t read_out[3] = {0};
        count.is_counted &= read(counter->fds.items[i], read_out, sizeof read_out) > 0;
        count.value += read_out[0];
        enabled += (double)read_out[1];
        running += (double)read_out[2];
    }
    if (counter->fds.count > 0 && (!count.is_counted || (running == 0 && enabled > 0)))
        return (struct summary_count){.note = "others held all of the CPU's counters"};
    if (running < enabled) {
        count.value = (uint64_t)((double)count.value * enabled / running);
        count.is_estimate = true;
        snprintf(count.note, sizeof count.note, "multiplexed with other users of the counters");
    }
    return count;
}

/* Only the kernel's own events are known for the time before counting began. */
static void mark_late_start(const struct summary *summary, struct summary_counts *all)
{
    double missed = (double)summary->counters[TASK_CLOCK].before;
    if (missed <= NEGLIGIBLE * (double)all->counts[TASK_CLOCK].value)
        return;
    for (struct summary_count *count = all->counts; count < all->counts + TASK_CLOCK; count++) {
        if (count->is_counted && !count->is_estimate) {
            count->is_estimate = true;
            snprintf(count->note, sizeof count->note,
                     "too low: counting began after more than 1%% of the CPU time");
        }
    }
}

void summary_read(struct summary *summary, struct summary_counts *counts)
{
    *counts = (struct summary_counts){.is_wanted = true};
    if (!load_acquire(&summary->is_open)) {
        for (int i = 0; i < SUMMARY_EVENTS; i++)
            counts->counts[i] = (struct summary_count){.note = "counting had not yet begun"};
        return;
    }
    yield_if_needed(summary);
    counts->has_yielded = summary->has_yielded;
    for (int i = 0; i < SUMMARY_EVENTS; i++)
        counts->counts[i] = read_counter(&summary->counters[i]);
    mark_late_start(summary, counts);
}
