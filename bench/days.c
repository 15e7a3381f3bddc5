/* days RANKS DAYS FILE: stores a node's ranks as if they had run so long, with a reading each
 * second, and publishes the file. Every series varies at random by a tenth, which packs badly, and
 * each rank has as many rows of samples as one of 128 on a node can have. */
#include <stdio.h>
#include <string.h>

#include "collectd/write/writer.h"
#include "sql/db.h"
#include "sql/points.h"
#include "sql/publish.h"
#include "sql/working.h"

#define PATHS 100
#define PEERS 26
#define HEAVY_REGIONS 8
#define SAVE_EVERY_S 480
#define DAY_S 86400

static const struct {
    enum series_source source;
    uint32_t first_key, count;
    int64_t usual;
} kinds[] = {
    {SERIES_PROCESS, METRIC_MPI, 1, 300000},
    {SERIES_PROCESS, METRIC_MESSAGES, 1, 20000},
    {SERIES_PROCESS, METRIC_BYTES, 1, 500000000},
    {SERIES_PROCESS, METRIC_CPU, 1, 900000},
    {SERIES_PROCESS, METRIC_RSS, 1, 2000000000},
    {SERIES_SUMMARY, 0, 2, 3000000000},
    {SERIES_SUMMARY, 2, 2, 5000000},
    {SERIES_SUMMARY, 4, 1, 900000000},
    {SERIES_SUMMARY, 5, 1, 100},
    {SERIES_REGION, 2, HEAVY_REGIONS, 50000},
};

static const char add_samples[] =
    "INSERT INTO sampling (id, process, serial, by_signals, samples, weight, mpi_weight, lost,"
    " missed_threads) SELECT id, id, id, 0, 1728000, 86400000000000, 0, 0, 0 FROM process;"
    "WITH RECURSIVE n (n) AS (VALUES (0) UNION ALL SELECT n + 1 FROM n WHERE n < 3 * 256 - 1)"
    " INSERT INTO sample SELECT sampling.id, n / 256, n, iif(n >= 512, n - 1, NULL), n % 256, 0,"
    " iif(n / 256 = 1, 1, NULL), iif(n / 256 = 1, n, NULL), 6750, 337500000000,"
    " iif(n < 256, 337500000000, 0) FROM n, sampling ORDER BY n % 256, sampling.id";

typedef int64_t rank_totals[LENGTH(kinds)][HEAVY_REGIONS];

static struct record make_record(uint32_t rank)
{
    struct record record = {.token = rank + 1, .rank = rank, .is_mpi = true};
    record.program = must_strdup("app");
    record.command = must_strdup("app");
    struct profile *profile = &record.profile;
    array_reserve(&profile->text, (size_t)PATHS * 16);
    for (uint32_t id = 1; id <= PATHS; id++) {
        uint32_t name = 16 * (id - 1);
        snprintf(profile->text.items + name, 16, "region %u", id);
        *array_push(&profile->regions) = (struct profile_region){name, name + 15};
        *array_push(&profile->paths) = (struct profile_path){.parent = id > 1,
                                                             .region = id,
                                                             .calls = 100000000,
                                                             .ticks = 777777777777 / id,
                                                             .min_ticks = 33,
                                                             .max_ticks = 7777777,
                                                             .bytes = 1000000000000};
    }
    for (uint32_t peer = 0; peer < 2 * PEERS; peer++)
        *array_push(&profile->peers) = (struct profile_peer){
            .peer = peer / 2, .way = peer % 2, .messages = 100000000, .bytes = 1000000000000};
    profile->now = (struct stamp){777777777777, (uint64_t)DAY_S * 1000000000, 0};
    return record;
}

static void add_second(struct record *record, rank_totals totals, int64_t second)
{
    int64_t step = second * POINT_STEPS_PER_S + lrand48() % 20;
    for (size_t kind = 0; kind < LENGTH(kinds); kind++) {
        for (uint32_t i = 0; i < kinds[kind].count; i++) {
            uint32_t key = kinds[kind].first_key + i;
            if (kinds[kind].source == SERIES_PROCESS && key == METRIC_RSS)
                totals[kind][i] = 0;
            totals[kind][i] += kinds[kind].usual + lrand48() % (kinds[kind].usual / 10);
            *array_push(&record->readings) =
                (struct reading){kinds[kind].source, key, step, totals[kind][i]};
        }
    }
}

static int simulate(sqlite3 *db, struct snapshot *snapshot, int64_t seconds, struct error *error)
{
    const struct run_facts facts = {
        .job = "days", .node = "n1", .world_size = (uint32_t)snapshot->records.count};
    AUTO_FREE rank_totals *totals = must_calloc(snapshot->records.count, sizeof *totals);
    for (int64_t done = 0; done < seconds; done += SAVE_EVERY_S) {
        for (size_t rank = 0; rank < snapshot->records.count; rank++) {
            snapshot->records.items[rank].readings.count = 0;
            for (int second = 1; second <= SAVE_EVERY_S; second++)
                add_second(&snapshot->records.items[rank], totals[rank], done + second);
        }
        if (writer_write(db, &(struct node_row){&facts, "key", "user", ""}, snapshot, error) < 0 ||
            (done == 0 && db_run(db, add_samples, error) < 0))
            return -1;
    }
    return 0;
}

int main(int argc, char **argv)
{
    if (argc != 4)
        return EXIT_FAILURE;
    size_t size = 0;
    struct error error;
    CLEANUP(snapshot_clear) struct snapshot snapshot = {0};
    for (long rank = 0; rank < strtol(argv[1], NULL, 10); rank++)
        *array_push(&snapshot.records) = make_record((uint32_t)rank);
    struct working *working = working_open_in_memory(argv[3], &error);
    if (!working ||
        simulate(working_db(working), &snapshot, strtol(argv[2], NULL, 10) * DAY_S, &error) < 0 ||
        publish_whole(working_db(working), argv[3], &size, &error) < 0)
        fprintf(stderr, "days: %s\n", error.text);
    working_close(working, true);
    printf("bytes %zu\n", size);
    return size ? EXIT_SUCCESS : EXIT_FAILURE;
}
