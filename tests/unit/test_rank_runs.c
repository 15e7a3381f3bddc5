#include "proto/rank_runs.h"
#include "tests/unit/unit.h"

static void assert_kept(const int32_t *ranks, uint32_t size, uint32_t run_count)
{
    struct rank_runs runs = {0};
    for (uint32_t i = 0; i < size; i++)
        assert_true(rank_runs_add(&runs, ranks[i]));
    assert_int_equal(runs.size, size);
    assert_int_equal(runs.count, run_count);
    for (uint32_t i = 0; i < size; i++)
        assert_int_equal(rank_runs_at(&runs, i), ranks[i]);
    rank_runs_clear(&runs);
}

TEST(ranks_at_even_distances_are_one_run)
{
    assert_kept((int32_t[]){7}, 1, 1);
    assert_kept((int32_t[]){3, 7, 11, 15}, 4, 1);
    assert_kept((int32_t[]){9, 6, 3, 0}, 4, 1);
    assert_kept((int32_t[]){-1, -1, -1}, 3, 1);
}

TEST(each_place_is_found_among_many_runs)
{
    int32_t ranks[1000];
    for (int32_t i = 0; i < 1000; i++)
        ranks[i] = i / 10 * 5000 + i % 10;
    assert_kept(ranks, 1000, 100);
    assert_kept((int32_t[]){0, INT32_MAX - 1, -1, 5, 4}, 5, 3);
}

RUN_TESTS(CASE(ranks_at_even_distances_are_one_run), CASE(each_place_is_found_among_many_runs))
