#include "tests/unit/unit.h"

#include <stdio.h>
#include <sys/resource.h>

#include "sql/blank.h"
#include "sql/db.h"
#include "sql/publish.h"
#include "sql/working.h"
#include "support/alloc.h"

static struct error error;
static char directory[] = "/tmp/perfd-publish-XXXXXX";
static char *path, *working_path;

static sqlite3_mem_methods usual_memory;
static int allocations_left = -1; /* until the one that fails */

static void *allocate(int size)
{
    errno = ENOMEM; /* as malloc may leave it under ulimit -v, even if it succeeds */
    return allocations_left < 0 || allocations_left-- > 0 ? usual_memory.xMalloc(size) : NULL;
}

static void add_rank(sqlite3 *db, int rank, const char *state, double elapsed_s)
{
    AUTO_FREE char *sql = must_format(
        "REPLACE INTO process (id, token, rank, pid, program, command, state, start, elapsed_s)"
        " VALUES (%d, %d, %d, 0, 'app', 'app', '%s', 1e9, %g)",
        rank + 1, rank, rank, state, elapsed_s);
    assert_int_equal(db_run(db, sql, &error), 0);
}

static sqlite3 *file_of(const char *first, const char *second, double elapsed_s)
{
    sqlite3 *db = blank_open(&error);
    add_rank(db, 0, first, elapsed_s);
    if (second)
        add_rank(db, 1, second, elapsed_s);
    return db;
}

static void publish(sqlite3 *db)
{
    size_t size;
    assert_int_equal(publish_whole(db, path, &size, &error), 0);
}

static bool is_behind(sqlite3 *db)
{
    AUTO_DB sqlite3 *later = NULL;
    assert_int_equal(publish_find_later(db, path, &later, &error), 0);
    return later;
}

TEST(files_are_ordered_by_ends_then_ranks_then_time)
{
    sqlite3 *files[] = {
        blank_open(&error),
        file_of("running", NULL, 9),
        file_of("running", "lost", 1),
        file_of("lost", "running", 2),
        file_of("killed", NULL, 1),
        file_of("exited", "lost", 1),
        file_of("exited", "killed", 1),
    };
    for (size_t i = 0; i < LENGTH(files); i++) {
        publish(files[i]);
        for (size_t j = 0; j < LENGTH(files); j++)
            assert_int_equal(is_behind(files[j]), j < i);
    }
    for (size_t i = 0; i < LENGTH(files); i++)
        sqlite3_close(files[i]);
}

TEST(a_published_end_outweighs_any_number_of_others)
{
    AUTO_DB sqlite3 *own = file_of("exited", "exited", 5), *other = file_of("lost", "lost", 1);
    add_rank(own, 2, "running", 5);
    add_rank(other, 2, "exited", 9);
    publish(other);
    assert_true(is_behind(own));
}

TEST(a_file_that_is_absent_or_damaged_may_be_replaced)
{
    AUTO_DB sqlite3 *own = blank_open(&error), *ended = file_of("exited", NULL, 1);
    publish(ended);
    assert_true(is_behind(own));
    assert_int_equal(truncate(path, 3000), 0);
    assert_false(is_behind(own));
    assert_int_equal(unlink(path), 0);
    assert_false(is_behind(own));
}

TEST(a_file_that_cannot_be_read_just_now_is_not_taken_for_none)
{
    AUTO_DB sqlite3 *own = blank_open(&error), *ended = file_of("exited", NULL, 1);
    publish(ended);
    sqlite3 *later;
    struct rlimit usual;
    getrlimit(RLIMIT_NOFILE, &usual);
    setrlimit(RLIMIT_NOFILE, &(struct rlimit){0, usual.rlim_max});
    int result = publish_find_later(own, path, &later, &error);
    setrlimit(RLIMIT_NOFILE, &usual);
    assert_int_equal(result, -1);
    assert_contains(error.text, "Too many open files");

    for (int allowed = 0; allocations_left < 0; allowed += 1 + allowed / 50) {
        allocations_left = allowed;
        assert_true(publish_find_later(own, path, &later, &error) < 0 || later);
        sqlite3_close(later);
    }
    allocations_left = -1;
}

TEST(a_copy_for_which_memory_ran_out_is_never_published)
{
    struct working *working = working_open(working_path, &error);
    sqlite3 *db = working_db(working);
    add_rank(db, 0, "exited", 1);
    int failures = 0;
    bool failed = true;
    for (int allowed = 0, left = -1; left < 0; allowed += 1 + allowed / 100) {
        size_t size;
        sqlite3_db_release_memory(db);
        allocations_left = allowed;
        failed = publish_whole(db, path, &size, &error) < 0;
        left = allocations_left;
        allocations_left = -1;
        failures += failed;
        if (failed)
            continue;
        int64_t is_sound = 0;
        AUTO_DB sqlite3 *copy = db_open(path, SQLITE_OPEN_READONLY, &error);
        db_integer(copy, "SELECT integrity_check = 'ok' FROM pragma_integrity_check", &is_sound,
                   &error);
        assert_true(is_sound);
    }
    assert_true(failures > 10 && !failed);
    working_close(working, true);
}

TEST(a_working_file_that_is_left_behind_gives_way_to_a_later_publish)
{
    struct working *working = working_open(working_path, &error);
    AUTO_FREE char *node = must_format("INSERT INTO node (job, run_key, name, user, world_size,"
                                       " destination, updated) VALUES (1, 1, 1, 1, 2, '%s', 1)",
                                       path);
    assert_int_equal(db_run(working_db(working), node, &error), 0);
    add_rank(working_db(working), 0, "running", 1);
    add_rank(working_db(working), 1, "running", 1);
    working_close(working, false);
    AUTO_DB sqlite3 *between = file_of("exited", "lost", 1), *last = file_of("exited", "lost", 2);
    publish(last);
    assert_int_equal(publish_leftovers(directory, NULL, &error), 0);
    assert_true(is_behind(between));
    assert_int_equal(access(working_path, F_OK), -1);
}

__attribute__((constructor)) static void set_up(void)
{
    sqlite3_config(SQLITE_CONFIG_GETMALLOC, &usual_memory);
    sqlite3_mem_methods failing = usual_memory;
    failing.xMalloc = allocate;
    sqlite3_config(SQLITE_CONFIG_MALLOC, &failing);
    sqlite3_config(SQLITE_CONFIG_PAGECACHE, NULL, 0, 0);
    if (!mkdtemp(directory))
        abort();
    path = must_format("%s/published", directory);
    working_path = must_format("%s/working" WORKING_SUFFIX, directory);
}

__attribute__((destructor)) static void tear_down(void)
{
    unlink(path);
    rmdir(directory);
}

RUN_TESTS(CASE(a_published_end_outweighs_any_number_of_others),
          CASE(files_are_ordered_by_ends_then_ranks_then_time),
          CASE(a_file_that_is_absent_or_damaged_may_be_replaced),
          CASE(a_file_that_cannot_be_read_just_now_is_not_taken_for_none),
          CASE(a_copy_for_which_memory_ran_out_is_never_published),
          CASE(a_working_file_that_is_left_behind_gives_way_to_a_later_publish))
