#include "tests/unit/sample_arena.h"

#include <pthread.h>
#include <stdio.h>

#include "collectd/times.h"
#include "support/cleanup.h"

struct fixture {
    struct arena_header *arena;
    struct batcher *batcher;
    struct profile profile;
};

static struct fixture start(void)
{
    struct error error;
    struct fixture fixture = {.arena = sample_arena()};
    sample_region(fixture.arena, "MPI_Send", "mpi");
    fixture.batcher = batcher_create(fixture.arena, SAMPLE_SIZE, &error);
    assert_non_null(fixture.batcher);
    return fixture;
}

static void stop(struct fixture *fixture)
{
    profile_clear(&fixture->profile);
    batcher_destroy(fixture->batcher);
    free(fixture->arena);
}

#define FIXTURE CLEANUP(stop) struct fixture f = start()

static void add_call(struct arena_path *path)
{
    arena_update_begin(&path->sequence);
    store_relaxed(&path->calls, path->calls + 1);
    store_relaxed(&path->bytes, path->bytes + 8);
    arena_update_end(&path->sequence);
}

/* A collector reads the arenas of agents of its own version only; a change here needs a new one. */
TEST(layout_is_that_of_version_1)
{
    assert_int_equal(ARENA_VERSION, 1);
    assert_int_equal(sizeof(struct arena_header), 448);
    assert_int_equal(offsetof(struct arena_path, opened), 24);
    assert_int_equal(offsetof(struct arena_path, bytes), 64);
    assert_int_equal(offsetof(struct arena_path, address), 96);
    assert_int_equal(offsetof(struct arena_peer, way), 40);
    assert_int_equal(arena_row_limit(ARENA_TALLIES), 262144);
    assert_int_equal(arena_row_limit(ARENA_PATHS), 174762);
    assert_int_equal(arena_row_limit(ARENA_PEERS), 294912);
    assert_int_equal(arena_row_limit(ARENA_SIZES), 21845);
}

TEST(buckets_are_powers_of_two)
{
    const uint64_t sizes[] = {0, 1, 2, 3, 4, 1023, 1024, UINT64_C(1) << 40, UINT64_MAX};
    const unsigned buckets[] = {0, 1, 2, 2, 3, 10, 11, 41, 41};
    for (size_t i = 0; i < LENGTH(sizes); i++)
        assert_int_equal(arena_bucket(sizes[i]), buckets[i]);
}

TEST(tallies_arrive_after_the_paths_that_they_refer_to)
{
    FIXTURE;
    struct arena_tally *tally = NULL;
    for (uint32_t id = 1; id <= 1000; id++) {
        sample_path(f.arena, &(struct arena_path){.region = 1});
        tally = sample_row(f.arena, ARENA_TALLIES);
        *tally = (struct arena_tally){
            .kind = TALLY_HEAP, .path = 1001 - id, .name = 1, .values = {id, [5] = UINT64_MAX}};
    }
    assert_int_equal(sample_pass(f.batcher, &f.profile).result, 0);
    assert_int_equal(f.profile.tallies.count, 1000);
    assert_int_equal(f.profile.tallies.items[0].path, 1000);
    assert_int_equal(f.profile.tallies.items[999].values[0], 1000);
    assert_int_equal(f.profile.tallies.items[999].values[5], UINT64_MAX);

    arena_update_begin(&tally->sequence);
    tally->values[0] = 7;
    arena_update_end(&tally->sequence);
    assert_int_equal(sample_pass(f.batcher, &f.profile).batches, 1);
    assert_int_equal(f.profile.tallies.items[999].values[0], 7);
}

TEST(tally_of_an_unknown_path_or_name_is_refused)
{
    for (uint32_t name = 0; name < 2; name++) {
        FIXTURE;
        *(struct arena_tally *)sample_row(f.arena, ARENA_TALLIES) =
            (struct arena_tally){.path = !name, .name = 2 * name};
        assert_int_equal(sample_pass(f.batcher, &f.profile).result, -1);
    }
}

TEST(only_changed_rows_are_sent_until_a_rewind)
{
    FIXTURE;
    struct arena_path *busy = sample_path(f.arena, &(struct arena_path){.region = 1});
    struct arena_path *waiting = sample_path(f.arena, &(struct arena_path){.region = 1});
    assert_int_equal(sample_pass(f.batcher, &f.profile).paths, 2);
    assert_int_equal(sample_pass(f.batcher, &f.profile).paths, 0);
    add_call(busy);
    assert_int_equal(sample_pass(f.batcher, &f.profile).paths, 1);
    waiting->opened = 77;
    assert_int_equal(sample_pass(f.batcher, &f.profile).paths, 1);
    batcher_rewind(f.batcher);
    assert_int_equal(sample_pass(f.batcher, &f.profile).paths, 2);

    assert_int_equal(f.profile.paths.count, 2);
    assert_int_equal(f.profile.paths.items[0].calls, 1);
    assert_int_equal(f.profile.paths.items[1].opened, 77);
    assert_string_equal(profile_name(&f.profile, 1), "MPI_Send");
}

TEST(large_tables_come_whole_in_frames_that_fit)
{
    FIXTURE;
    char name[ARENA_NAME_LIMIT];
    for (uint32_t i = 0; i < 300; i++) {
        snprintf(name, sizeof name, "%0*u", ARENA_NAME_LIMIT - 1, i);
        sample_region(f.arena, name, "user");
    }
    for (uint32_t i = 1; i <= 2000; i++) {
        sample_path(f.arena, &(struct arena_path){.region = 301, .calls = UINT64_MAX, .sizes = i});
        memset(sample_row(f.arena, ARENA_SIZES), 0xff, sizeof(struct arena_sizes));
        *(struct arena_peer *)sample_row(f.arena, ARENA_PEERS) = (struct arena_peer){.peer = i};
    }
    struct pass pass = sample_pass(f.batcher, &f.profile);
    assert_int_equal(pass.result, 0);
    assert_true(pass.batches > 10);
    assert_int_equal(pass.paths, 2000);
    assert_int_equal(f.profile.peers.items[1999].peer, 2000);
    assert_int_equal(f.profile.sizes.items[1999].messages[41], UINT64_MAX);
    assert_string_equal(profile_name(&f.profile, 301), name);
}

TEST(a_row_left_in_mid_update_is_sent_and_counted)
{
    FIXTURE;
    sample_path(f.arena, &(struct arena_path){.region = 1, .calls = 5, .sequence = 11});
    assert_int_equal(sample_pass(f.batcher, &f.profile).paths, 1);
    assert_int_equal(batcher_torn_rows(f.batcher), 1);
    assert_int_equal(f.profile.paths.items[0].calls, 5);
}

static void *call_a_million_times(void *path)
{
    for (int i = 0; i < 1000000; i++)
        add_call(path);
    return NULL;
}

TEST(rows_read_while_they_change_are_consistent)
{
    FIXTURE;
    pthread_t writer;
    pthread_create(&writer, NULL, call_a_million_times,
                   sample_path(f.arena, &(struct arena_path){.region = 1}));
    do {
        sample_pass(f.batcher, &f.profile);
        if (batcher_torn_rows(f.batcher) == 0)
            assert_int_equal(f.profile.paths.items[0].bytes, 8 * f.profile.paths.items[0].calls);
    } while (f.profile.paths.items[0].calls < 1000000);
    pthread_join(writer, NULL);
}

TEST(an_arena_of_another_version_or_with_a_stray_table_is_refused)
{
    FIXTURE;
    struct error error;
    f.arena->tables[ARENA_PEERS].offset = SAMPLE_SIZE - 128;
    assert_null(batcher_create(f.arena, SAMPLE_SIZE, &error));
    assert_contains(error.text, "does not fit");
    f.arena->version = 2;
    assert_null(batcher_create(f.arena, SAMPLE_SIZE, &error));
    assert_contains(error.text, "version 2");
}

/* A program with a stray pointer can write anything into its arena. */
TEST(scribbled_arenas_give_sound_profiles_or_errors)
{
    uint64_t seed = 7;
    int refused = 0, rounds = 100;
    for (int round = 0; round < rounds; round++) {
        FIXTURE;
        for (uint32_t i = 0; i < 8; i++)
            sample_path(f.arena, &(struct arena_path){.region = 1, .parent = i, .sizes = i % 2});
        *(struct arena_tally *)sample_row(f.arena, ARENA_TALLIES) = (struct arena_tally){.path = 8};
        uint8_t *paths = (uint8_t *)f.arena + f.arena->tables[ARENA_PATHS].offset;
        for (int i = 0; i < 4; i++) /* the header and the tallies, or the paths */
            (i % 2 ? paths : (uint8_t *)f.arena)[next_random(&seed) % 1200] =
                (uint8_t)next_random(&seed);
        refused += sample_pass(f.batcher, &f.profile).result < 0;
        for (size_t i = 0; i < f.profile.paths.count; i++)
            assert_true(f.profile.paths.items[i].parent <= i);
        free(times_of(&f.profile, NULL).paths);
    }
    assert_in_range(refused, 1, rounds - 1);
}

RUN_TESTS(CASE(layout_is_that_of_version_1), CASE(buckets_are_powers_of_two),
          CASE(tallies_arrive_after_the_paths_that_they_refer_to),
          CASE(tally_of_an_unknown_path_or_name_is_refused),
          CASE(only_changed_rows_are_sent_until_a_rewind),
          CASE(large_tables_come_whole_in_frames_that_fit),
          CASE(a_row_left_in_mid_update_is_sent_and_counted),
          CASE(rows_read_while_they_change_are_consistent),
          CASE(an_arena_of_another_version_or_with_a_stray_table_is_refused),
          CASE(scribbled_arenas_give_sound_profiles_or_errors))
