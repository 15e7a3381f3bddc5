#include "collectd/usage/threads.h"

#include <sched.h>
#include <stdio.h>
#include <sys/param.h>

#include "support/alloc.h"
#include "support/cleanup.h"
#include "support/files.h"
#include "support/text.h"

#define MOST_THREADS 1024 /* a reading holds up the event loop */
#define MOST_CPUS 8192
#define BUSY_SHARE 0.1
#define LEAST_TELLING_S 0.05 /* in less, any thread that wakes looks busy */

struct thread_times {
    double running_s, queued_s;
};

struct cpus {
    cpu_set_t sets[MOST_CPUS / CPU_SETSIZE];
};

/* What happened between two readings. */
struct stretch {
    double passed_s;
    struct thread_times busiest;
    uint32_t busy_threads;
    struct cpus cpus;
};

static bool read_times(pid_t pid, long thread, struct thread_times *times)
{
    char path[64], text[96], *rest;
    snprintf(path, sizeof path, "/proc/%d/task/%ld/schedstat", pid, thread);
    if (read_small_file(path, text, sizeof text) <= 0)
        return false;
    times->running_s = (double)strtoull(text, &rest, 10) / 1e9;
    times->queued_s = (double)strtoull(rest, NULL, 10) / 1e9;
    return times->running_s + times->queued_s > 0; /* a kernel that keeps no account says 0 */
}

static void add_cpus_of(struct cpus *cpus, pid_t thread)
{
    struct cpus own;
    if (sched_getaffinity(thread, sizeof own, own.sets) == 0)
        CPU_OR_S(sizeof own, cpus->sets, cpus->sets, own.sets);
}

static bool has_cpu(const struct cpus *cpus, size_t cpu)
{
    return CPU_ISSET_S(cpu, sizeof *cpus, cpus->sets);
}

/* A list that does not fit is left empty, since a part of it would mislead. */
static void list_cpus(const struct cpus *cpus, char *text, size_t size)
{
    size_t length = 0;
    int left = CPU_COUNT_S(sizeof *cpus, cpus->sets);
    for (size_t cpu = 0; left > 0 && length < size; cpu++) {
        if (!has_cpu(cpus, cpu))
            continue;
        left--;
        if (cpu == 0 || !has_cpu(cpus, cpu - 1))
            length += (size_t)snprintf(text + length, size - length, length ? ",%zu" : "%zu", cpu);
        else if (!has_cpu(cpus, cpu + 1))
            length += (size_t)snprintf(text + length, size - length, "-%zu", cpu);
    }
    text[length < size ? length : 0] = '\0';
}

static void add_thread(struct stretch *stretch, pid_t thread, struct thread_times now,
                       const struct thread_times *before)
{
    if (before && before->running_s <= now.running_s) { /* else its id was used again */
        now.running_s -= before->running_s;
        now.queued_s = MAX(now.queued_s - before->queued_s, 0);
    }
    double wanted_s = now.running_s + now.queued_s;
    if (wanted_s > stretch->busiest.running_s + stretch->busiest.queued_s)
        stretch->busiest = now;
    /* On a crowded CPU, a helper thread can be queued for long and yet do next to nothing. */
    if (stretch->passed_s >= LEAST_TELLING_S && wanted_s >= BUSY_SHARE * stretch->passed_s &&
        now.running_s >= BUSY_SHARE * BUSY_SHARE * stretch->passed_s) {
        stretch->busy_threads++;
        add_cpus_of(&stretch->cpus, thread);
    }
}

static void add_stretch(struct usage *usage, struct stretch *stretch, pid_t pid)
{
    usage->running_s += stretch->busiest.running_s;
    usage->queued_s += stretch->busiest.queued_s;
    if (stretch->busy_threads == 0 && usage->threads == 0) {
        stretch->busy_threads = 1;
        add_cpus_of(&stretch->cpus, pid);
    }
    if (stretch->busy_threads >= usage->threads) {
        usage->threads = stretch->busy_threads;
        list_cpus(&stretch->cpus, usage->cpus, sizeof usage->cpus);
    }
}

void usage_threads_read(struct usage_threads *threads, pid_t pid, double passed_s,
                        struct usage *usage)
{
    AUTO_FREE char *path = must_format("/proc/%d/task", pid);
    AUTO_CLOSEDIR DIR *tasks = opendir(path);
    if (!tasks)
        return;
    struct stretch stretch = {.passed_s = passed_s};
    struct map seen = {0};
    for (struct dirent *entry; seen.count < MOST_THREADS && (entry = readdir(tasks));) {
        long thread;
        struct thread_times now;
        if (!text_to_long(entry->d_name, 1, INT32_MAX, &thread) ||
            map_get(&seen, (uint64_t)thread) || !read_times(pid, thread, &now))
            continue;
        add_thread(&stretch, (pid_t)thread, now, map_get(&threads->last, (uint64_t)thread));
        must_put(&seen, (uint64_t)thread, must_copy(&now, sizeof now));
    }
    add_stretch(usage, &stretch, pid);
    if (seen.count == 0)
        return;
    usage->has_queue = true;
    usage_threads_clear(threads);
    threads->last = seen;
}

void usage_threads_clear(struct usage_threads *threads)
{
    MAP_FOREACH (slot, &threads->last)
        free(slot->value);
    map_clear(&threads->last);
}
