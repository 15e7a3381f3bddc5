/* What all of a job's nodes together ask of the shared file system. */
#include <math.h>
#include <stdlib.h>

#include "collectd/cadence.h"
#include "tests/unit/unit.h"

#define START_S 1000.0
#define WINDOW_S 10
#define WINDOWS 360

struct traffic {
    double files[WINDOWS], bytes[WINDOWS]; /* each second */
    double longest_unstored_s;
    size_t fewest_wholes;
};

/* The whole file grows evenly to the burden's size. A node knows sizes only after it has saved. */
static void add_node(struct traffic *traffic, struct burden last, size_t first_whole_size)
{
    struct burden known = {.nodes = last.nodes};
    struct schedule schedule = {.tick_at = START_S};
    size_t wholes = 0;
    for (double now, due = INFINITY; (now = schedule.tick_at) < START_S + WINDOW_S * WINDOWS;) {
        enum save what = schedule_tick(&schedule, &known, now);
        assert_true(now <= due);
        traffic->longest_unstored_s = fmax(traffic->longest_unstored_s, schedule.tick_at - now);
        if (what != SAVE_STORE)
            due = now + schedule_promise_s(&schedule, &known, now);

        double part = (now - START_S) / (WINDOW_S * WINDOWS);
        known.whole_size = first_whole_size + (size_t)(part * (last.whole_size - first_whole_size));
        if (what == SAVE_STORE)
            continue;
        known.digest_size = what == SAVE_DIGEST ? last.digest_size : known.digest_size;
        size_t window = (size_t)(part * WINDOWS);
        traffic->files[window] += 1.0 / WINDOW_S;
        traffic->bytes[window] +=
            (double)(what == SAVE_WHOLE ? known.whole_size : last.digest_size) / WINDOW_S;
        wholes += what == SAVE_WHOLE;
    }
    traffic->fewest_wholes = wholes < traffic->fewest_wholes ? wholes : traffic->fewest_wholes;
}

/* Chance lifts single windows above the mean, the more so the larger the files are. */
static void assert_gentle(struct burden last, size_t first_whole_size, double most_bytes_per_s)
{
    struct traffic traffic = {.fewest_wholes = SIZE_MAX};
    srand48(1);
    for (size_t node = 0; node < last.nodes; node++)
        add_node(&traffic, last, first_whole_size);
    double files = 0, bytes = 0;
    for (int i = 0; i < WINDOWS; i++) {
        assert_in_range(traffic.files[i], 0, 125);
        assert_in_range(traffic.bytes[i], 0, most_bytes_per_s);
        files += traffic.files[i] / WINDOWS;
        bytes += traffic.bytes[i] / WINDOWS;
    }
    assert_in_range(files, 30, 101);
    assert_in_range(bytes, 0, 52e6);
    assert_true(traffic.longest_unstored_s < 7.5);
    assert_true(traffic.fewest_wholes >= 1);
}

TEST(a_large_job_has_no_bursts_from_its_start_on)
{
    assert_gentle((struct burden){.nodes = 4096, 200000, 2300000}, 2300000, 60e6);
    assert_gentle((struct burden){.nodes = 500, 200000, 2000000}, 2000000, 65e6);
    assert_gentle((struct burden){.nodes = 200, 200000, 2000000}, 2000000, 65e6);
}

TEST(files_that_grow_do_not_bring_the_nodes_into_step)
{
    assert_gentle((struct burden){.nodes = 4096, 200000, 20000000}, 200000, 90e6);
}

TEST(large_digests_count_against_the_bytes)
{
    struct cadence cadence = cadence_for(&(struct burden){.nodes = 4096, 1000000, 2000000});
    assert_close(cadence.digest_s, 163.84);
    assert_close(cadence.whole_s, 5 * 163.84);
}

TEST(cadence_stretches_with_the_job)
{
    struct cadence large = cadence_for(&(struct burden){.nodes = 4096, 100000, 20000000});
    assert_close(large.store_s, 5);
    assert_close(large.digest_s, 40.96); /* 100 files and 10 MB a second */
    assert_close(large.whole_s, 2048);   /* the other 40 MB */
}

TEST(writing_gets_what_the_event_loop_leaves_of_the_collectors_share)
{
    assert_close(cadence_for(&(struct burden){.nodes = 1, .save_s = 0.3}).store_s, 10);
    assert_close(cadence_for(&(struct burden){1, .save_s = 0.4, .loop_share = 0.01}).store_s, 20);
    assert_close(cadence_for(&(struct burden){1, .save_s = 0.25, .loop_share = 0.5}).store_s, 20);
}

TEST(a_small_job_publishes_at_once_and_whole_every_fifth_time)
{
    const struct burden burden = {.nodes = 2, 100000, 200000};
    struct schedule schedule = {.tick_at = START_S};
    for (int i = 0; i < 100; i++) {
        double now = schedule.tick_at;
        assert_int_equal(schedule_tick(&schedule, &burden, now), i % 5 ? SAVE_DIGEST : SAVE_WHOLE);
        assert_true(fabs(schedule.tick_at - now - 2) <= 0.2);
    }
}

TEST(a_node_whose_ranks_come_late_does_not_keep_its_long_wait)
{
    struct schedule schedule = {.tick_at = START_S};
    srand48(1);
    schedule_tick(&schedule, &(struct burden){.nodes = 131072}, START_S);
    assert_true(schedule.publish_at > START_S + 30);
    double now = schedule.tick_at;
    schedule_tick(&schedule, &(struct burden){.nodes = 1024}, now);
    assert_true(schedule.publish_at <= now + 10.24 * 1.1);
}

RUN_TESTS(CASE(a_node_whose_ranks_come_late_does_not_keep_its_long_wait),
          CASE(a_large_job_has_no_bursts_from_its_start_on),
          CASE(files_that_grow_do_not_bring_the_nodes_into_step),
          CASE(large_digests_count_against_the_bytes), CASE(cadence_stretches_with_the_job),
          CASE(writing_gets_what_the_event_loop_leaves_of_the_collectors_share),
          CASE(a_small_job_publishes_at_once_and_whole_every_fifth_time))
