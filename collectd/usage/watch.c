#include "collectd/usage/watch.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "collectd/usage/threads.h"
#include "proto/clock.h"
#include "support/alloc.h"
#include "support/files.h"
#include "support/proc.h"

/* Marks of memory lie an eighth apart, so these reach back beyond the first quarter. */
#define MARKS 16
#define MARK_SPACING 1.125
#define LEAST_MARKS 4

/* A short run needs several readings, and a long one has no use for many. */
#define SLOWEST_MS 5000
static const struct {
    double until_s;
    uint64_t every_ms;
} paces[] = {{2, 200}, {8, 500}, {60, 2000}, {__builtin_inf(), SLOWEST_MS}};

/* A node of many ranks leaves out the quick paces. */
#define MS_FOR_EACH_WATCH 10
static size_t watch_count;

struct mark {
    double age_s, bytes;
};

struct io_totals {
    uint64_t read_bytes, write_bytes;
};

struct usage_watch {
    uv_timer_t timer;
    pid_t pid;
    struct usage *usage;
    uint64_t start_ns, start_cpu_ns;
    bool has_io;
    struct io_totals start_io;
    struct usage_threads threads;
    struct mark marks[MARKS]; /* the last is the latest reading */
    size_t mark_count;
};

static bool read_io(pid_t pid, struct io_totals *totals)
{
    char path[64], text[512];
    snprintf(path, sizeof path, "/proc/%d/io", pid);
    if (read_small_file(path, text, sizeof text) <= 0)
        return false;
    const char *read = strstr(text, "rchar:"), *written = strstr(text, "wchar:");
    if (!read || !written)
        return false;
    *totals = (struct io_totals){strtoull(strchr(read, ':') + 1, NULL, 10),
                                 strtoull(strchr(written, ':') + 1, NULL, 10)};
    return true;
}

static void note_io(struct usage_watch *watch)
{
    struct io_totals now;
    if (!watch->has_io || !read_io(watch->pid, &now))
        return;
    watch->usage->has_io = true;
    watch->usage->read_bytes = now.read_bytes - MIN(watch->start_io.read_bytes, now.read_bytes);
    watch->usage->write_bytes = now.write_bytes - MIN(watch->start_io.write_bytes, now.write_bytes);
}

static void add_mark(struct usage_watch *watch, struct mark mark)
{
    struct mark *marks = watch->marks;
    size_t count = watch->mark_count;
    if (count >= 2 && marks[count - 1].age_s < MARK_SPACING * marks[count - 2].age_s)
        count--;
    if (count == MARKS)
        memmove(marks, marks + 1, --count * sizeof *marks);
    marks[count] = mark;
    watch->mark_count = count + 1;
}

static double bytes_at(const struct usage_watch *watch, double age_s)
{
    const struct mark *after = watch->marks + 1;
    while (after < watch->marks + watch->mark_count - 1 && after->age_s < age_s)
        after++;
    const struct mark *before = after - 1;
    double part = (age_s - before->age_s) / (after->age_s - before->age_s);
    return before->bytes + MAX(part, 0) * (after->bytes - before->bytes);
}

/* With fewer marks, one large allocation would look like a steady rise. */
static void note_growth(struct usage_watch *watch, double age_s)
{
    uint64_t bytes = proc_memory(watch->pid).max_rss_bytes;
    if (!bytes)
        return;
    add_mark(watch, (struct mark){age_s, (double)bytes});
    if (watch->mark_count < LEAST_MARKS)
        return;
    double total = 0, least = (double)bytes;
    for (int quarter = 1; quarter < 4; quarter++) {
        double rise =
            bytes_at(watch, age_s * (quarter + 1) / 4) - bytes_at(watch, age_s * quarter / 4);
        total += MAX(rise, 0);
        least = MIN(least, MAX(rise, 0));
    }
    watch->usage->has_growth = true;
    watch->usage->growth_bytes = (uint64_t)total;
    watch->usage->least_growth_bytes = (uint64_t)least;
}

static double age_of(const struct usage_watch *watch)
{
    return (double)(clock_ns(CLOCK_MONOTONIC) - watch->start_ns) / 1e9;
}

void usage_watch_read(struct usage_watch *watch)
{
    uint64_t cpu_ns;
    if (!watch || !proc_cpu_ns(watch->pid, &cpu_ns))
        return;
    struct usage *usage = watch->usage;
    double age_s = age_of(watch);
    if (age_s <= usage->watched_s)
        return;
    usage_threads_read(&watch->threads, watch->pid, age_s - usage->watched_s, usage);
    usage->watched_s = age_s;
    usage->cpu_s = (double)(cpu_ns - MIN(watch->start_cpu_ns, cpu_ns)) / 1e9;
    note_io(watch);
    note_growth(watch, age_s);
}

static void on_timer(uv_timer_t *timer);

/* On the clock's own beat, so that one waking serves all of a node's ranks. */
static void schedule(struct usage_watch *watch)
{
    size_t pace = 0;
    while (age_of(watch) >= paces[pace].until_s ||
           paces[pace].every_ms < MIN(watch_count * MS_FOR_EACH_WATCH, SLOWEST_MS))
        pace++;
    uint64_t every_ms = paces[pace].every_ms;
    uv_timer_start(&watch->timer, on_timer, every_ms - uv_now(watch->timer.loop) % every_ms, 0);
}

static void on_timer(uv_timer_t *timer)
{
    usage_watch_read(timer->data);
    schedule(timer->data);
}

struct usage_watch *usage_watch_create(uv_loop_t *loop, pid_t pid, struct usage *usage)
{
    struct usage_watch *watch = must_calloc(1, sizeof *watch);
    *watch = (struct usage_watch){.pid = pid, .usage = usage};
    *usage = (struct usage){0};
    usage->has_groups = proc_variable(pid, "PERFD_GROUPS", usage->groups, sizeof usage->groups);

    watch->start_ns = clock_ns(CLOCK_MONOTONIC);
    proc_cpu_ns(pid, &watch->start_cpu_ns);
    watch->has_io = read_io(pid, &watch->start_io);
    usage_threads_read(&watch->threads, pid, 0, &(struct usage){0});
    note_growth(watch, 0);

    uv_timer_init(loop, &watch->timer);
    watch->timer.data = watch;
    watch_count++;
    schedule(watch);
    return watch;
}

static void free_watch(uv_handle_t *timer)
{
    struct usage_watch *watch = timer->data;
    watch_count--;
    usage_threads_clear(&watch->threads);
    free(watch);
}

void usage_watch_destroy(struct usage_watch *watch)
{
    if (watch)
        uv_close((uv_handle_t *)&watch->timer, free_watch);
}
