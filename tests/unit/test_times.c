#include "tests/unit/sample_arena.h"

#include <math.h>

#include "collectd/times.h"
#include "collectd/write/writer.h"
#include "sql/db.h"
#include "sql/schema.h"

enum {
    PROGRAM = 1,
    FREE,
    RECV
};

/* Ten seconds of millisecond ticks: app > MPI_Comm_free > MPI_Comm_free, and an open MPI_Recv. */
static struct profile sample_profile(uint64_t free_ticks)
{
    struct error error;
    AUTO_FREE struct arena_header *arena = sample_arena();
    sample_region(arena, "app", "program");
    sample_region(arena, "MPI_Comm_free", "mpi");
    sample_region(arena, "MPI_Recv", "mpi");
    const struct arena_path paths[] = {
        {.region = PROGRAM, .opened = 1000},
        {.region = FREE, .parent = 1, .calls = 2, .ticks = free_ticks},
        {.region = FREE, .parent = 2, .calls = 3, .ticks = 500, .min_ticks = 100, .max_ticks = 300},
        {.region = RECV, .parent = 1, .opened = 7000, .peer = 3, .tag = 9},
    };
    for (size_t i = 0; i < LENGTH(paths); i++)
        sample_path(arena, &paths[i]);
    arena->end = (struct stamp){.ticks = 11000, .monotonic_ns = 15000000000};

    struct profile profile = {.start = {.ticks = 1000, .monotonic_ns = 5000000000}};
    struct batcher *batcher = batcher_create(arena, SAMPLE_SIZE, &error);
    assert_int_equal(sample_pass(batcher, &profile).result, 0);
    batcher_destroy(batcher);
    return profile;
}

TEST(exclusive_times_add_up_with_a_call_still_open)
{
    CLEANUP(profile_clear) struct profile profile = sample_profile(2000);
    struct times times = times_of(&profile, NULL);
    assert_close(times.elapsed_s, 10);
    assert_close(times.paths[0].excl_s, 4);
    assert_close(times.paths[1].excl_s, 1.5);
    assert_close(times.paths[2].excl_s, 0.5);
    assert_close(times.paths[3].excl_s, 4);
    assert_close(times.mpi_s, 6);
    assert_close(times.paths[2].min_s, 0.1);
    assert_close(times.paths[2].max_s, 0.3);
    assert_int_equal(times.paths[0].subrs, 3);

    assert_int_equal(times.open_call, 4);
    assert_close(times.waiting_s, 4);
    assert_int_equal(times.paths[3].calls, 1);
    assert_true(isnan(times.paths[3].min_s));
    free(times.paths);
}

/* A function calls two throttled ones. A sample is 4 ticks, of which 1 is the probe's own. */
TEST(estimates_share_what_their_parent_has_left)
{
    const struct arena_extras many = {.untimed_calls = 3000, .samples = 2, .sample_ticks = 8};
    const struct arena_extras few = {.untimed_calls = 1000, .samples = 2, .sample_ticks = 8};
    struct profile_path paths[] = {
        {.region = 1, .opened = 1000},
        {.region = 1, .parent = 1, .calls = 1, .ticks = 20000},
        {.region = 1, .parent = 2, .calls = 2, .ticks = 1000, .extras = many},
        {.region = 1, .parent = 2, .calls = 2, .ticks = 1000, .extras = few},
    };
    struct profile profile = {
        .start = {.ticks = 1000},
        .now = {.ticks = 31000, .monotonic_ns = 30000000000},
        .regions = {(struct profile_region[]){{0, 0}}, 1, 1},
        .text = {(char[]){"f"}, 2, 2},
        .paths = {paths, LENGTH(paths), LENGTH(paths)},
        .costs = {.inner = ARENA_COST_CALLS},
    };
    struct times roomy = times_of(&profile, NULL);
    assert_int_equal(roomy.paths[2].calls, 3002);
    assert_close(roomy.paths[2].estimated_s, 9);
    assert_close(roomy.paths[2].incl_s, 10);
    assert_close(roomy.paths[1].excl_s, 6);
    assert_true(roomy.paths[1].is_estimate && !roomy.paths[0].is_estimate);
    free(roomy.paths);

    paths[1].ticks = 6000;
    struct times tight = times_of(&profile, NULL);
    assert_close(tight.paths[2].incl_s, 4);
    assert_close(tight.paths[3].incl_s, 2);
    assert_close(tight.paths[1].incl_s, 6);
    free(tight.paths);
}

TEST(a_process_not_heard_from_has_no_times)
{
    struct times times = times_of(&(struct profile){0}, NULL);
    assert_true(isnan(times.elapsed_s) && isnan(times.mpi_s));
    free(times.paths);
}

static void assert_row(sqlite3 *db, const char *sql, const char *expected)
{
    struct error error;
    AUTO_STATEMENT sqlite3_stmt *query = db_prepare(db, sql, &error);
    assert_int_equal(sqlite3_step(query), SQLITE_ROW);
    assert_string_equal(sqlite3_column_text(query, 0), expected);
}

TEST(writing_twice_gives_one_rollup_with_nested_time_counted_once)
{
    struct error error;
    AUTO_DB sqlite3 *db = db_open(":memory:", SQLITE_OPEN_READWRITE, &error);
    assert_int_equal(schema_migrate(db, &error), 0);
    CLEANUP(snapshot_clear) struct snapshot snapshot = {0};
    for (uint32_t rank = 4; rank <= 5; rank++)
        *array_push(&snapshot.records) = (struct record){
            .token = UINT64_MAX - rank,
            .rank = rank,
            .program = must_strdup("app"),
            .command = must_strdup("app 'x'"),
            .profile = sample_profile(rank == 4 ? 3000 : 1000),
        };
    struct run_facts facts = {.job = "j", .node = "n", .world_size = 8};
    for (int again = 0; again < 2; again++)
        assert_int_equal(
            writer_write(db, &(struct node_row){&facts, "k", "u", "/d"}, &snapshot, &error), 0);

    assert_row(db,
               "SELECT printf('%d %d %g %g %g@%d %g@%d', ranks, calls, incl_sum_s, excl_sum_s,"
               " excl_min_s, excl_min_rank, excl_max_s, excl_max_rank)"
               " FROM rollup WHERE name = 'MPI_Comm_free'",
               "2 10 4 4 1@5 3@4");
    assert_row(db,
               "SELECT printf('%s %d %d %g %d', in_call, peer, tag, waiting_s,"
               " max_rss_bytes IS NULL) FROM ranks WHERE rank = 5",
               "MPI_Recv 3 9 4 1");
    db_drop_kept(db);
}

RUN_TESTS(CASE(exclusive_times_add_up_with_a_call_still_open),
          CASE(estimates_share_what_their_parent_has_left),
          CASE(a_process_not_heard_from_has_no_times),
          CASE(writing_twice_gives_one_rollup_with_nested_time_counted_once))
