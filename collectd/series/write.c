#include "collectd/series/write.h"

#include <sys/param.h>

#include "sql/points.h"

/* When a series has so many chunks of one coarseness, the oldest MERGED of them become one of the
 * next. So its size grows with the logarithm of its duration. */
#define MOST_FINE_CHUNKS 6
#define MOST_COARSE_CHUNKS 5
#define MERGED 4

struct metric {
    const char *name, *kind, *unit;
    bool is_level;
    int64_t region; /* in place of a name */
};

static const struct metric process_metrics[] = {
    [METRIC_MPI] = {"mpi_s", "process", "s", false, -1},
    [METRIC_MESSAGES] = {"messages", "process", "count", false, -1},
    [METRIC_BYTES] = {"bytes", "process", "bytes", false, -1},
    [METRIC_CPU] = {"cpu_s", "process", "s", false, -1},
    [METRIC_RSS] = {"rss_bytes", "process", "bytes", true, -1},
    [METRIC_HEAP] = {"heap_bytes", "process", "bytes", true, -1},
};

/* A row of the table `series`. */
struct series {
    int64_t id, total, start, end;
    bool is_level;
    struct chunk recent;
};

static struct metric metric_of(const struct written *written, const struct reading *reading)
{
    if (reading->source == SERIES_PROCESS)
        return process_metrics[reading->key];
    if (reading->source == SERIES_REGION)
        return (struct metric){NULL, "region", "s", false, written->regions[reading->key]};
    const char *event = reading->source == SERIES_SUMMARY
                            ? summary_events[reading->key]
                            : profile_name(written->profile, reading->key);
    return (struct metric){event, "counter", "count", false, -1};
}

static void unpack_column(struct chunk *chunk, sqlite3_stmt *row, int column)
{
    chunk_unpack(chunk, sqlite3_column_blob(row, column),
                 (size_t)sqlite3_column_bytes(row, column));
}

static void open_series(struct writer *writer, const struct written *written,
                        const struct reading *reading, struct series *series)
{
    struct metric metric = metric_of(written, reading);
    series->is_level = metric.is_level;
    series->id = series->total = series->start = 0;
    series->recent.count = 0;
    WRITE_ROWS (row, writer,
                "SELECT id, total, start, recent FROM series"
                " WHERE process = ? AND source = ? AND key = ?",
                "iii", written->process, I(reading->source), I(reading->key)) {
        series->id = sqlite3_column_int64(row, 0);
        series->total = sqlite3_column_int64(row, 1);
        series->start = sqlite3_column_int64(row, 2);
        unpack_column(&series->recent, row, 3);
    }
    series->end = series->start + chunk_steps(&series->recent);
    if (!series->id)
        WRITE(writer, &series->id,
              "INSERT INTO series (process, image, source, key, name, region, kind, unit, is_level)"
              " VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?) RETURNING id",
              "iiiiTItti", written->process, I(written->record->image), I(reading->source),
              I(reading->key), metric.name, metric.region, metric.kind, metric.unit,
              I(metric.is_level));
}

static void put_chunk(struct writer *writer, const struct series *series, int64_t start,
                      int coarseness, const struct chunk *chunk)
{
    struct packed_chunk packed;
    chunk_pack(chunk, &packed);
    WRITE(writer, NULL, "INSERT INTO series_chunk VALUES (?, ?, ?, ?)", "iiib", series->id, start,
          I(coarseness), packed.bytes, packed.size);
}

static void merge_oldest(struct writer *writer, const struct series *series, int coarseness)
{
    struct chunk fine, coarse = {0};
    int64_t first = -1, last = 0;
    size_t taken = 0;
    WRITE_ROWS (row, writer,
                "SELECT start, points FROM series_chunk WHERE series = ? AND coarseness = ?"
                " ORDER BY start LIMIT ?",
                "iii", series->id, I(coarseness), I(MERGED)) {
        last = sqlite3_column_int64(row, 0);
        first = first < 0 ? last : first;
        unpack_column(&fine, row, 1);
        for (size_t i = 0; i < fine.count; i++, taken++) {
            struct point *into = &coarse.points[taken / MERGED];
            *into = point_merge(*into, fine.points[i], series->is_level);
        }
    }
    coarse.count = howmany(taken, MERGED);
    WRITE(writer, NULL, "DELETE FROM series_chunk WHERE series = ? AND start BETWEEN ? AND ?",
          "iii", series->id, first, last);
    put_chunk(writer, series, first, coarseness + 1, &coarse);
}

static void close_chunk(struct writer *writer, struct series *series)
{
    put_chunk(writer, series, series->start, 0, &series->recent);
    series->start = series->end;
    series->recent.count = 0;
    for (int coarseness = 0;; coarseness++) {
        int64_t chunks = 0;
        WRITE(writer, &chunks,
              "SELECT count(*) FROM series_chunk WHERE series = ? AND coarseness = ?", "ii",
              series->id, I(coarseness));
        if (chunks < (coarseness ? MOST_COARSE_CHUNKS : MOST_FINE_CHUNKS))
            return;
        merge_oldest(writer, series, coarseness);
    }
}

/* A running process's rows are not all from one instant, so a total can dip. The next one is then
 * measured from the highest. */
static void add_reading(struct writer *writer, struct series *series, const struct reading *reading)
{
    if (reading->step <= series->end)
        return;
    int64_t value = series->is_level ? reading->value : MAX(0, reading->value - series->total);
    series->recent.points[series->recent.count++] = point_of(reading->step - series->end, value);
    series->total = MAX(series->total, reading->value);
    series->end = reading->step;
    if (series->recent.count == CHUNK_POINTS)
        close_chunk(writer, series);
}

static bool has_estimates(const struct written *written, const struct reading *reading)
{
    const struct profile *profile = written->profile;
    for (size_t i = 0; reading->source == SERIES_REGION && i < profile->paths.count; i++) {
        if (profile->paths.items[i].region == reading->key && written->times->paths[i].is_estimate)
            return true;
    }
    return reading->source == SERIES_PROCESS && reading->key == METRIC_MPI &&
           written->times->is_mpi_estimate;
}

static void close_series(struct writer *writer, const struct series *series, bool is_estimate)
{
    struct packed_chunk packed;
    chunk_pack(&series->recent, &packed);
    WRITE(writer, NULL,
          "UPDATE series SET total = ?, start = ?, recent = ?, estimated = ? WHERE id = ?", "iibii",
          series->total, series->start, packed.bytes, packed.size, I(is_estimate), series->id);
}

static uint64_t series_key(const struct reading *reading)
{
    return (uint64_t)reading->source << 32 | reading->key;
}

static int by_series_and_time(const void *one, const void *other)
{
    const struct reading *a = one, *b = other;
    if (series_key(a) != series_key(b))
        return series_key(a) < series_key(b) ? -1 : 1;
    return (a->step > b->step) - (a->step < b->step);
}

/* Those of one source, and all from before an exec, after which the profile starts anew. */
static void drop_series(struct writer *writer, const struct written *written, int64_t source)
{
    int64_t image = I(written->record->image);
    WRITE(writer, NULL,
          "DELETE FROM series_chunk WHERE series IN"
          " (SELECT id FROM series WHERE process = ? AND (image <> ? OR source = ?))",
          "iii", written->process, image, source);
    WRITE(writer, NULL, "DELETE FROM series WHERE process = ? AND (image <> ? OR source = ?)",
          "iii", written->process, image, source);
}

void write_series(struct writer *writer, const struct written *written)
{
    size_t count = written->record->readings.count;
    AUTO_FREE struct reading *readings =
        must_copy(written->record->readings.items, count * sizeof *readings);
    qsort(readings, count, sizeof *readings, by_series_and_time);

    drop_series(writer, written, -1);
    for (size_t first = 0, at = 0; first < count; first = at) {
        struct series series;
        open_series(writer, written, &readings[first], &series);
        for (; at < count && series_key(&readings[at]) == series_key(&readings[first]); at++)
            add_reading(writer, &series, &readings[at]);
        close_series(writer, &series, has_estimates(written, &readings[first]));
    }
    if (written->record->summary.has_yielded)
        drop_series(writer, written, SERIES_SUMMARY); /* it would be of a part of the run */
}
