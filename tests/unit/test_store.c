#include "tests/unit/unit.h"

#include "proto/loss.h"
#include "sql/db.h"
#include "sql/layout.h"
#include "sql/publish.h"
#include "sql/read/singular.h"
#include "sql/schema.h"
#include "support/text.h"

TEST(names_cannot_leave_their_directory)
{
    AUTO_FREE char *plain = layout_escape("123_4.server"), *odd = layout_escape("../a b%?");
    assert_string_equal(plain, "123_4.server");
    assert_string_equal(odd, "%2E.%2Fa%20b%25%3F");
}

TEST(a_refuge_is_a_store_with_the_same_layout)
{
    AUTO_FREE char *refuge = publish_refuge_of("/run/p", "/my/store/job/key/n1-ab.db");
    assert_string_equal(refuge, "/run/p/unpublished/job/key/n1-ab.db");
}

TEST(only_known_formats_are_read_or_migrated)
{
    struct error error;
    AUTO_DB sqlite3 *db = db_open(":memory:", SQLITE_OPEN_READWRITE, &error);
    assert_int_equal(schema_check(db, &error), -1);
    assert_contains(error.text, "empty");
    assert_int_equal(schema_migrate(db, &error), 0);
    assert_int_equal(schema_migrate(db, &error), 0);
    assert_int_equal(schema_check(db, &error), 0);

    db_run(db, "PRAGMA user_version = 99", &error);
    assert_int_equal(schema_migrate(db, &error), -1);
    assert_contains(error.text, "format 99, from a newer perfd");
    db_run(db, "PRAGMA user_version = 1; PRAGMA application_id = 5", &error);
    assert_int_equal(schema_check(db, &error), -1);
    assert_contains(error.text, "not a perfd file");
}

TEST(a_migration_that_fails_changes_nothing)
{
    struct error error;
    int64_t tables = 0;
    AUTO_DB sqlite3 *db = db_open(":memory:", SQLITE_OPEN_READWRITE, &error);
    db_run(db, "CREATE TABLE peer (x)", &error);
    assert_int_equal(schema_migrate(db, &error), -1);
    db_integer(db, "SELECT count(*) FROM sqlite_schema", &tables, &error);
    assert_int_equal(tables, 1);
}

/* Otherwise integrity_check of SQLite 3.40 reads the wrong columns, and fails a sound file. */
TEST(tables_without_rowid_start_with_their_key)
{
    struct error error;
    int64_t misplaced = -1;
    AUTO_DB sqlite3 *db = db_open(":memory:", SQLITE_OPEN_READWRITE, &error);
    assert_int_equal(schema_migrate(db, &error), 0);
    db_integer(db,
               "SELECT count(*) FROM pragma_table_list AS list, pragma_table_info(list.name)"
               " WHERE wr AND pk > 0 AND pk <> cid + 1",
               &misplaced, &error);
    assert_int_equal(misplaced, 0);
}

TEST(kept_statements_are_compiled_once_and_never_taken_for_longer_ones)
{
    struct error error;
    int64_t sum = 0, kept = 0;
    AUTO_DB sqlite3 *db = db_open(":memory:", SQLITE_OPEN_READWRITE, &error);
    db_run(db, "CREATE TABLE t (x)", &error);
    for (int again = 0; again < 2; again++) {
        assert_int_equal(db_run_kept(db, "INSERT INTO t SELECT 1", &error), 0);
        assert_int_equal(
            db_run_kept(db, "INSERT INTO t SELECT 10; INSERT INTO t SELECT 100; -- end\n", &error),
            0);
    }
    assert_int_equal(db_run_kept(db, "INSERT INTO none SELECT 1", &error), -1);
    db_integer(db, "SELECT sum(x) FROM t", &sum, &error);
    for (sqlite3_stmt *each = NULL; (each = sqlite3_next_stmt(db, each));)
        kept++;
    assert_int_equal(sum, 222);
    assert_int_equal(kept, 3);
    db_drop_kept(db);
}

TEST(every_loss_has_a_singular)
{
    for (int kind = 0; kind < LOSS_KINDS; kind++) {
        const char *many = loss_texts[kind].description;
        AUTO_FREE char *one = singular_of(many);
        if (text_starts_with(many, "of the processes "))
            assert_string_equal(one, many);
        else
            assert_string_not_equal(one, many);
        assert_null(strstr(one, "their"));
    }
    AUTO_FREE char *named = singular_of("calls of region \"calls were\" had no end");
    assert_string_equal(named, "call of region \"calls were\" had no end");
}

RUN_TESTS(CASE(every_loss_has_a_singular), CASE(names_cannot_leave_their_directory),
          CASE(a_refuge_is_a_store_with_the_same_layout),
          CASE(only_known_formats_are_read_or_migrated),
          CASE(a_migration_that_fails_changes_nothing),
          CASE(tables_without_rowid_start_with_their_key),
          CASE(kept_statements_are_compiled_once_and_never_taken_for_longer_ones))
