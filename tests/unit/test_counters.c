#include "tests/unit/unit.h"

static uint64_t played_counter;
#define USER_PAGE_COUNTER(number) ((number) == 2 ? played_counter : 0)

#include <stdio.h>

#include "agent/counters/scaling.h"
#include "agent/counters/user_page.h"
#include "collectd/counts.h"
#include "support/cleanup.h"
#include "support/counters/preset.h"

static bool weigh(const char *derived, const char *postfix, double *weights)
{
    struct papi_event preset = {.term_count = 3};
    snprintf(preset.derived, sizeof preset.derived, "%s", derived);
    snprintf(preset.postfix, sizeof preset.postfix, "%s", postfix);
    return preset_weights(&preset, weights);
}

TEST(presets_are_weighted_sums)
{
    double w[PAPI_MOST_TERMS];
    assert_true(weigh("DERIVED_POSTFIX", "N0|N1|2|*|+|4|N2|*|-|", w));
    assert_true(w[0] == 1 && w[1] == 2 && w[2] == -4);
    assert_true(weigh("DERIVED_POSTFIX", "N0|N1|+|2|/|", w) && w[0] == 0.5 && w[1] == 0.5);
    assert_true(weigh("DERIVED_SUB", "", w) && w[0] == 1 && w[1] == -1 && w[2] == -1);
    assert_true(weigh("DERIVED_ADD", "", w) && w[2] == 1);
    assert_true(weigh("DERIVED_CMPD", "", w) && w[0] == 1 && w[1] == 0);
}

TEST(rates_and_broken_formulas_are_refused)
{
    static const char *const refused[] = {"N0|N1|/|", "N0|N1|*|", "N0|1|+|", "N3|", "+|",
                                          "N0|N1|",   "N0|0|/|",  "N0|#|*|", ""};
    double w[PAPI_MOST_TERMS];
    assert_false(weigh("DERIVED_PS", "", w));
    for (size_t i = 0; i < LENGTH(refused); i++)
        assert_false(weigh("DERIVED_POSTFIX", refused[i], w));
}

/* Calls of 0.1 ms, of which every other counts 1,000, on a counter for 2 ms in each 8. */
TEST(short_calls_are_scaled_and_keep_their_own_counts)
{
    struct dial dial = {0};
    struct reading reading = {0};
    uint64_t raw = 0, running = 0, sums[2] = {0};
    for (uint64_t call = 0; call < 80000; call++) {
        bool runs = call % 80 < 20;
        uint64_t before = reading.value;
        raw += runs && call % 2 ? 1000 : 0;
        running += runs ? 100000 : 0;
        scaling_advance(&dial, &reading, raw, (call + 1) * 100000, running);
        sums[call % 2] += reading.value - before;
    }
    assert_int_equal(sums[0], 0);
    assert_in_range(sums[1], 39600000, 40400000);
    assert_int_equal(reading.flags, COUNT_MULTIPLEXED);
}

TEST(user_page_gives_offset_and_signed_counter)
{
    struct perf_event_mmap_page page = {.index = 3, .offset = 5000, .pmc_width = 48};
    uint64_t count = 0;
    assert_false(user_page_read(&page, &count));
    page.cap_user_rdpmc = 1;
    played_counter = (UINT64_C(1) << 48) - 1000;
    assert_true(user_page_read(&page, &count));
    assert_int_equal(count, 4000);
    page.time_enabled = 1;
    assert_false(user_page_read(&page, &count));
    page.time_running = 1;
    page.index = 0;
    assert_false(user_page_read(&page, &count));
}

static struct profile_tally *add_row(struct profile *profile, uint32_t parent, uint64_t incl,
                                     uint64_t excl)
{
    *array_push(&profile->paths) = (struct profile_path){.parent = parent, .calls = 10};
    struct profile_tally *tally = array_push(&profile->tallies);
    *tally = (struct profile_tally){
        TALLY_PATH_COUNT, (uint32_t)profile->paths.count, 1, {incl, excl, 0, COUNT_SEEN}};
    return tally;
}

TEST(untimed_calls_take_their_share_from_the_caller)
{
    CLEANUP(profile_clear) struct profile profile = {0};
    struct path_times times[2] = {{.excl_s = 3}, {.estimated_s = 1}};
    struct profile_tally total = {.name = 1};
    add_row(&profile, 0, 0, 1000);
    add_row(&profile, 1, 20, 20);
    profile.paths.items[1].extras.untimed_calls = 90;
    AUTO_FREE struct path_count *by_calls =
        counts_of(&profile, &(struct times){.paths = times}, &total);
    assert_true(by_calls[0].incl == 1020 && by_calls[0].excl == 820 && by_calls[0].is_estimate);
    assert_true(by_calls[1].incl == 200 && by_calls[1].excl == 200 && by_calls[1].is_estimate);
    total.values[TOTAL_FLAGS] = COUNT_IN_PROBES;
    AUTO_FREE struct path_count *by_time =
        counts_of(&profile, &(struct times){.paths = times}, &total);
    assert_true(by_time[0].excl == 750 && by_time[1].excl == 270);
}

TEST(nonsense_from_a_process_stays_in_range)
{
    uint64_t seed = 5;
    CLEANUP(profile_clear) struct profile profile = {0};
    static struct path_times times[200];
    for (uint32_t id = 0; id < LENGTH(times); id++) {
        struct profile_tally *tally =
            add_row(&profile, (uint32_t)(next_random(&seed) % (id + 1)), 0, 0);
        for (int i = 0; i < TALLY_VALUES; i++)
            tally->values[i] = next_random(&seed);
        tally->kind += id % 5 == 0;
        profile.paths.items[id].thread = (uint32_t)next_random(&seed) >> id % 32;
        profile.paths.items[id].opened = id % 2;
        profile.paths.items[id].extras.untimed_calls = id % 3 ? 0 : next_random(&seed);
    }
    AUTO_FREE struct path_count *counts =
        counts_of(&profile, &(struct times){.paths = times}, &(struct profile_tally){.name = 1});
    for (size_t i = 0; i < LENGTH(times); i++)
        assert_true(counts[i].excl <= counts[i].incl && counts[i].incl <= INT64_MAX);
}

RUN_TESTS(CASE(presets_are_weighted_sums), CASE(rates_and_broken_formulas_are_refused),
          CASE(short_calls_are_scaled_and_keep_their_own_counts),
          CASE(user_page_gives_offset_and_signed_counter),
          CASE(untimed_calls_take_their_share_from_the_caller),
          CASE(nonsense_from_a_process_stays_in_range))
