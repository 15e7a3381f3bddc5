#include "collectd/series/timeline.h"

#include <math.h>
#include <sys/param.h>

#include "collectd/times.h"
#include "proto/count.h"
#include "sql/points.h"
#include "support/cleanup.h"
#include "support/proc.h"

#define LEAST_STEPS (POINT_STEPS_PER_S / 200)
#define MOST_STEPS (INT64_C(1) << 40)
#define FRESH_NS 250000000
#define MOST_EVENTS 32
#define MOST_READINGS 8192 /* that wait for the writer */

/* The more regions have a series, the heavier the next must be. Start-up alone must not use all the
 * room, so the last of it goes by the share of the whole run. */
static const struct {
    size_t below;
    double share;
    bool of_whole_run;
} admissions[] = {{6, 0.01, false}, {10, 0.2, false}, {TIMELINE_REGIONS, 0.1, true}};

struct moment {
    struct timeline *timeline;
    struct record *record;
    int64_t step;
};

static void add(const struct moment *now, enum series_source source, uint32_t key, uint64_t value)
{
    *array_push(&now->record->readings) =
        (struct reading){source, key, now->step, (int64_t)MIN(value, INT64_MAX)};
}

static void add_time(const struct moment *now, enum series_source source, uint32_t key,
                     double seconds)
{
    add(now, source, key, (uint64_t)llround(fmin(fmax(0, seconds * POINT_UNITS_PER_S), 1e18)));
}

/* A peak between two readings shows in the high-water mark. */
static void add_level(const struct moment *now, enum process_metric metric, uint64_t level,
                      uint64_t most, uint64_t *most_before)
{
    add(now, SERIES_PROCESS, metric, most > *most_before ? MAX(most, level) : level);
    *most_before = most;
}

/* This is the dearest part of a reading. */
static struct proc_memory read_memory(const struct moment *now, bool is_last)
{
    struct timeline *timeline = now->timeline;
    if (!is_last && now->step < timeline->memory_step)
        return (struct proc_memory){0};
    timeline->memory_step = now->step + (int64_t)(timeline->memory_rest_s * POINT_STEPS_PER_S);
    return proc_memory(now->record->pid);
}

static void read_kernel(const struct moment *now, bool is_last)
{
    uint64_t cpu_ns;
    struct proc_memory memory = read_memory(now, is_last);
    if (proc_cpu_ns(now->record->pid, &cpu_ns))
        add_time(now, SERIES_PROCESS, METRIC_CPU, (double)cpu_ns / 1e9);
    if (memory.rss_bytes)
        add_level(now, METRIC_RSS, memory.rss_bytes, memory.max_rss_bytes,
                  &now->timeline->most_rss_bytes);
    for (uint32_t i = 0; i < SUMMARY_EVENTS; i++) {
        if (now->record->summary.counts[i].is_counted)
            add(now, SERIES_SUMMARY, i, now->record->summary.counts[i].value);
    }
}

static void read_mpi(const struct moment *now, const struct times *times)
{
    const struct profile *profile = &now->record->profile;
    uint64_t messages = 0, bytes = 0;
    for (size_t i = 0; i < profile->peers.count; i++) {
        const struct profile_peer *peer = &profile->peers.items[i];
        if (peer->way == PEER_SENT) {
            messages += peer->messages;
            bytes += peer->bytes;
        }
    }
    add_time(now, SERIES_PROCESS, METRIC_MPI, times->mpi_s);
    add(now, SERIES_PROCESS, METRIC_MESSAGES, messages);
    add(now, SERIES_PROCESS, METRIC_BYTES, bytes);
}

static void read_tallies(const struct moment *now)
{
    const struct record *record = now->record;
    size_t events = 0;
    FOR_TALLIES (count, &record->profile, TALLY_PROCESS_COUNT) {
        if (!(count->values[TOTAL_FLAGS] & COUNT_MISSING) && count->name && events++ < MOST_EVENTS)
            add(now, SERIES_COUNT, count->name, count->values[TOTAL_VALUE]);
    }
    uint64_t rows = 0, live = 0, most = 0;
    FOR_TALLIES (heap, &record->profile, TALLY_HEAP) {
        rows++;
        live += heap->values[0];
        most += heap->values[1];
    }
    /* The threads' rows were read one after another, so a free may be in without its block. */
    if (rows)
        add_level(now, METRIC_HEAP, (int64_t)live < 0 ? 0 : MIN(live, most), most,
                  &now->timeline->most_heap_bytes);
}

static bool has_series(const struct timeline *timeline, uint32_t region)
{
    size_t at = 0;
    while (at < timeline->region_count && timeline->regions[at] != region)
        at++;
    return at < timeline->region_count;
}

/* The heaviest region that has earned a series and has none, or 0. */
static uint32_t next_region(const struct moment *now, const double *region_s)
{
    const struct timeline *timeline = now->timeline;
    for (size_t rule = 0; rule < LENGTH(admissions); rule++) {
        if (timeline->region_count >= admissions[rule].below)
            continue;
        bool whole = admissions[rule].of_whole_run;
        double steps = (double)(now->step - (whole ? 0 : timeline->step));
        double best_s = admissions[rule].share * steps / POINT_STEPS_PER_S;
        uint32_t best = 0;
        for (uint32_t id = 1; id <= now->record->profile.regions.count; id++) {
            double seconds = region_s[id] - (whole ? 0 : timeline->region_s.items[id]);
            if (seconds > best_s && !has_series(timeline, id)) {
                best_s = seconds;
                best = id;
            }
        }
        if (best)
            return best;
    }
    return 0;
}

static void read_regions(const struct moment *now, const struct times *times)
{
    struct timeline *timeline = now->timeline;
    const struct profile *profile = &now->record->profile;
    size_t count = profile->regions.count + 1;
    double *region_s = must_calloc(count, sizeof *region_s);
    for (size_t i = 0; i < profile->paths.count; i++) {
        if (profile->paths.items[i].parent)
            region_s[profile->paths.items[i].region] += times->paths[i].excl_s;
    }
    array_reserve(&timeline->region_s, count);

    /* All that came before a new series is its first point. */
    const struct moment before = {timeline, now->record, timeline->step};
    for (uint32_t id; (id = next_region(now, region_s));) {
        timeline->regions[timeline->region_count++] = id;
        if (before.step)
            add_time(&before, SERIES_REGION, id, timeline->region_s.items[id]);
    }
    for (size_t i = 0; i < timeline->region_count; i++)
        add_time(now, SERIES_REGION, timeline->regions[i], region_s[timeline->regions[i]]);
    free(timeline->region_s.items);
    timeline->region_s = (__typeof__(timeline->region_s)){region_s, count, count};
}

void timeline_read(struct timeline *timeline, struct record *record, bool is_last)
{
    const struct profile *profile = &record->profile;
    if (profile->paths.count == 0 || profile->now.monotonic_ns < profile->start.monotonic_ns)
        return;
    uint64_t passed_ns = profile->now.monotonic_ns - profile->start.monotonic_ns;
    struct moment now = {timeline, record, (int64_t)(passed_ns / (1000000000 / POINT_STEPS_PER_S))};
    if (now.step <= timeline->step || now.step > MOST_STEPS)
        return;
    if (!is_last &&
        (now.step < timeline->step + LEAST_STEPS || record->readings.count > MOST_READINGS))
        return;

    struct times times = times_of(profile, NULL);
    if (record->is_mpi)
        read_mpi(&now, &times);
    /* What is read now says nothing of a batch that has waited in the socket. */
    if (is_last || clock_ns(CLOCK_MONOTONIC) < profile->now.monotonic_ns + FRESH_NS)
        read_kernel(&now, is_last);
    read_tallies(&now);
    read_regions(&now, &times);
    free(times.paths);
    timeline->step = now.step;
}

void timeline_clear(struct timeline *timeline)
{
    free(timeline->region_s.items);
    *timeline = (struct timeline){0};
}
