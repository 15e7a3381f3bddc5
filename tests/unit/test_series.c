#include "tests/unit/unit.h"

#include <math.h>
#include <stdio.h>

#include "collectd/series/timeline.h"
#include "collectd/write/writer.h"
#include "sql/points.h"
#include "sql/read/unpack.h"
#include "sql/schema.h"

#define REGIONS 40
#define SECOND UINT64_C(1000000000)

/* A rank whose ticks are nanoseconds. Region N is named "rN", and its one path has the id N. */
struct fixture {
    sqlite3 *db;
    struct record record;
    struct timeline timeline;
};

static struct fixture start(void)
{
    struct error error;
    struct fixture f = {.db = db_open(":memory:", SQLITE_OPEN_READWRITE, &error)};
    assert_int_equal(schema_migrate(f.db, &error), 0);
    assert_int_equal(unpack_add_points(f.db, &error), 0);
    f.record = (struct record){
        .program = must_strdup("app"), .command = must_strdup("app"), .is_mpi = true};
    struct profile *profile = &f.record.profile;
    array_reserve(&profile->text, (size_t)8 * REGIONS);
    for (uint32_t id = 1; id <= REGIONS; id++) {
        uint32_t name = 8 * (id - 1);
        snprintf(profile->text.items + name, 8, "r%u", id);
        *array_push(&profile->regions) = (struct profile_region){name, name + 7};
        *array_push(&profile->paths) = (struct profile_path){.parent = id > 1, .region = id};
    }
    *array_push(&profile->peers) = (struct profile_peer){0};
    return f;
}

static void stop(struct fixture *f)
{
    timeline_clear(&f->timeline);
    record_clear(&f->record);
    db_drop_kept(f->db);
    sqlite3_close(f->db);
}

#define FIXTURE CLEANUP(stop) struct fixture f = start()

/* One second, of which the region takes a part. */
static void pass_second(struct fixture *f, uint32_t region, double share, uint64_t bytes)
{
    struct profile *profile = &f->record.profile;
    profile->now.ticks = profile->now.monotonic_ns += SECOND;
    profile->paths.items[0].ticks += SECOND;
    profile->paths.items[region - 1].ticks += (uint64_t)(share * SECOND);
    profile->peers.items[0].bytes += bytes;
    timeline_read(&f->timeline, &f->record, false);
}

static void save(struct fixture *f)
{
    struct error error;
    struct snapshot snapshot = {.records = {&f->record, 1, 1}};
    struct run_facts facts = {.job = "job", .node = "n1"};
    assert_int_equal(writer_write(f->db, &(struct node_row){&facts, "", "", ""}, &snapshot, &error),
                     0);
    f->record.readings.count = 0;
}

static int64_t ask(struct fixture *f, const char *figure, const char *condition)
{
    struct error error;
    int64_t answer;
    AUTO_FREE char *sql =
        must_format("SELECT %s FROM packed_series AS p, unpack_points(p.start, p.points) WHERE %s",
                    figure, condition);
    assert_int_equal(db_integer(f->db, sql, &answer, &error), 0);
    return answer;
}

TEST(a_day_coarsens_with_exact_sums_and_keeps_its_peak)
{
    FIXTURE;
    int64_t bytes = 0;
    for (int64_t second = 1; second <= 86400; second++) {
        int64_t more = second == 1000 ? 5000000 : 1000 + second % 7;
        bytes += more;
        pass_second(&f, 2, 0.25, (uint64_t)more);
        if (second % 1350 == 0)
            save(&f);
    }
    assert_int_equal(ask(&f, "sum(value)", "metric = 'bytes'"), bytes);
    assert_int_equal(ask(&f, "sum(value)", "metric = 'r2'"), INT64_C(21600000000));
    assert_int_equal(ask(&f, "sum(duration_s)", "metric = 'bytes'"), 86400);
    assert_int_equal(ask(&f, "count(*)", "metric = 'bytes'"), 480);
    assert_in_range(ask(&f, "max(peak)", "metric = 'bytes'"), 4945000, 5055000);
    assert_int_equal(ask(&f, "end_s", "metric = 'bytes' AND peak > 2000"), 1024);
    assert_int_equal(ask(&f, "max(duration_s)", "metric = 'bytes' AND end_s > 86400 - 64"), 1);
}

TEST(a_level_keeps_its_highest_value_also_between_readings)
{
    FIXTURE;
    struct profile_tally *heap = array_push(&f.record.profile.tallies);
    for (uint64_t second = 1; second <= 1000; second++) {
        *heap = (struct profile_tally){TALLY_HEAP, .values = {second, second < 10 ? second : 7777}};
        pass_second(&f, 2, 0, 0);
    }
    save(&f);
    assert_int_equal(ask(&f, "sum(value > 1000)", "metric = 'heap_bytes'"), 1);
    assert_int_equal(ask(&f, "value", "metric = 'heap_bytes' AND end_s = 16"), 7777);
    assert_int_equal(ask(&f, "value", "metric = 'heap_bytes' AND end_s = 32"), 32);
}

TEST(a_region_that_turns_heavy_late_gets_a_series_with_all_its_time)
{
    FIXTURE;
    for (uint32_t region = 2; region < REGIONS; region++)
        pass_second(&f, region, 0.5, 0);
    for (int second = 0; second < 100; second++)
        pass_second(&f, REGIONS, second < 50 ? 0.001 : 1, 0);
    save(&f);
    assert_int_equal(ask(&f, "count(DISTINCT metric)", "kind = 'region'"), 11);
    assert_int_equal(ask(&f, "sum(value)", "metric = 'r40'"), 50050000);
    assert_int_equal(ask(&f, "value", "metric = 'r40' AND end_s = 138"), 1000000);
}

TEST(a_new_collector_carries_on_and_exec_starts_anew)
{
    FIXTURE;
    pass_second(&f, 2, 0.5, 100);
    save(&f);
    timeline_clear(&f.timeline);
    pass_second(&f, 2, 0.25, 10);
    save(&f);
    assert_int_equal(ask(&f, "value", "metric = 'bytes' AND end_s = 2"), 10);
    assert_int_equal(ask(&f, "sum(value)", "metric = 'r2'"), 750000);

    f.record.image++;
    f.record.profile.peers.items[0].bytes = 0;
    pass_second(&f, 2, 0, 1);
    save(&f);
    assert_int_equal(ask(&f, "sum(value)", "metric = 'bytes'"), 1);
}

TEST(chunks_come_back_as_they_were_and_damaged_ones_stay_in_bounds)
{
    srand48(5);
    for (int round = 0; round < 2000; round++) {
        struct chunk chunk = {.count = (size_t)round % CHUNK_POINTS + 1}, back;
        struct packed_chunk packed;
        for (size_t i = 0; i < chunk.count; i++)
            chunk.points[i] = point_of(1 + (lrand48() >> lrand48() % 31),
                                       (lrand48() << 32 | lrand48()) >> lrand48() % 64);
        chunk_pack(&chunk, &packed);
        assert_true(chunk_unpack(&back, packed.bytes, packed.size));
        assert_int_equal(back.count, chunk.count);
        for (size_t i = 0; i < chunk.count; i++) {
            assert_int_equal(back.points[i].steps, chunk.points[i].steps);
            assert_int_equal(back.points[i].value, chunk.points[i].value);
            assert_int_equal(back.points[i].peak, chunk.points[i].peak);
        }
        assert_false(chunk_unpack(&back, packed.bytes, packed.size - 1));
        packed.bytes[(size_t)lrand48() % packed.size] = (unsigned char)lrand48();
        for (size_t i = 0; chunk_unpack(&back, packed.bytes, packed.size) && i < back.count; i++)
            assert_true(back.points[i].steps > 0 && isfinite(point_peak_rate(back.points[i])));
    }
}

RUN_TESTS(CASE(a_day_coarsens_with_exact_sums_and_keeps_its_peak),
          CASE(a_level_keeps_its_highest_value_also_between_readings),
          CASE(a_region_that_turns_heavy_late_gets_a_series_with_all_its_time),
          CASE(a_new_collector_carries_on_and_exec_starts_anew),
          CASE(chunks_come_back_as_they_were_and_damaged_ones_stay_in_bounds))
