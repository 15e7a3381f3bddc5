#include "tests/fuzz/scratch_store.h"

#include <stdio.h>

#include "collectd/binary.h"
#include "collectd/write/writer.h"
#include "sql/db.h"
#include "sql/schema.h"
#include "tests/fuzz/fuzz.h"

static sqlite3 *db;
static char *emptying;
static bool has_rows;

/* The linker's --wrap sends all callers here. */
struct binary *__real_binary_create(const char *path, const char *build_id);
struct binary *__wrap_binary_create(const char *path, const char *build_id);

struct binary *__wrap_binary_create(const char *path, const char *build_id)
{
    AUTO_FREE char *nowhere = must_format("/dev/null/%s", path);
    return __real_binary_create(nowhere, build_id);
}

static void open_store(void)
{
    struct error error;
    REQUIRE((db = db_open(":memory:", SQLITE_OPEN_READWRITE, &error)));
    REQUIRE(schema_migrate(db, &error) == 0);
    AUTO_STATEMENT sqlite3_stmt *script =
        db_prepare(db,
                   "SELECT 'BEGIN;' || group_concat('DELETE FROM ' || name || ';', '') || 'COMMIT;'"
                   " FROM sqlite_schema WHERE type = 'table'",
                   &error);
    REQUIRE(sqlite3_step(script) == SQLITE_ROW);
    emptying = must_strdup((const char *)sqlite3_column_text(script, 0));
}

void scratch_store_write(const struct run_facts *facts, const struct snapshot *snapshot)
{
    struct error error;
    if (!db)
        open_store();
    has_rows = true;
    if (writer_write(db, &(struct node_row){facts, facts->key, "kim", "n.db"}, snapshot, &error) <
        0) {
        fprintf(stderr, "%s\n", error.text);
        REQUIRE(!"the node's data can be stored");
    }
}

void scratch_store_empty(void)
{
    struct error error;
    REQUIRE(!has_rows || db_run_kept(db, emptying, &error) == 0);
    has_rows = false;
}
