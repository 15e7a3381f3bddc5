#include "sql/publish.h"

#include <fnmatch.h>
#include <string.h>

#include "sql/db.h"
#include "sql/layout.h"
#include "sql/marks.h"
#include "sql/rollup.h"
#include "sql/schema.h"
#include "sql/working.h"
#include "support/alloc.h"
#include "support/files.h"

/* Two bytes of SQLite's header say which journal a file uses; readers of a copy must see none. */
#define HEADER_JOURNAL_AT 18
#define ROLLBACK_JOURNAL 1

#define MAKE_TRIES 3
#define STORE_LEVELS 3 /* job, run, file */

static char *directory_of(const char *path)
{
    return must_format("%.*s", (int)(strrchr(path, '/') - path), path);
}

static int write_copy(sqlite3 *db, const char *path, size_t *size, struct error *error)
{
    sqlite3_int64 length = 0;
    unsigned char *bytes = sqlite3_serialize(db, "main", &length, 0);
    if (!bytes)
        return error_set(error, "cannot copy the working file: out of memory");
    memset(bytes + HEADER_JOURNAL_AT, ROLLBACK_JOURNAL, 2);
    *size = (size_t)length;

    /* Directories are made only on a miss, which spares a shared file system the question. Another
     * node that withdraws a run may remove the job's, while that is still empty. */
    AUTO_FREE char *directory = directory_of(path);
    int result = replace_file(path, bytes, *size, error);
    for (int try = 0; try < MAKE_TRIES && result < 0 && errno == ENOENT; try++) {
        if (mark_new_run(directory, error) == 0)
            result = replace_file(path, bytes, *size, error);
    }
    sqlite3_free(bytes);
    return result;
}

int publish_whole(sqlite3 *db, const char *path, size_t *size, struct error *error)
{
    if (write_copy(db, path, size, error) < 0)
        return -1;
    AUTO_FREE char *digest = layout_digest_of(path);
    unlink(digest);
    return 0;
}

/* All others are empty in a digest. */
static const char *const digest_tables[] = {
    "node",          "process",  "launcher",     "region",       "loss",          "event",
    "process_count", "total",    "sampling",     "sample_total", "traced_thread", "process_total",
    "process_usage", "activity", "thread_state", "awaited",      "comm_state",    "exchange",
};

static int copy_table(sqlite3 *to, sqlite3 *from, const char *table, struct error *error)
{
    AUTO_FREE char *select = must_format("SELECT * FROM %s", table);
    AUTO_STATEMENT sqlite3_stmt *row = db_prepare(from, select, error);
    if (!row)
        return -1;
    AUTO_STATEMENT sqlite3_stmt *insert =
        db_prepare_insert(to, table, sqlite3_column_count(row), error);
    if (!insert)
        return -1;
    int result;
    while ((result = sqlite3_step(row)) == SQLITE_ROW) {
        if (db_insert_row(insert, row) < 0)
            return db_error(to, error);
    }
    return result == SQLITE_DONE ? 0 : db_error(from, error);
}

int publish_digest(sqlite3 *db, const char *path, size_t *size, struct error *error)
{
    AUTO_FREE char *digest = layout_digest_of(path);
    AUTO_DB sqlite3 *copy = db_open(":memory:", SQLITE_OPEN_READWRITE, error);
    if (!copy || db_run(copy, SCHEMA_PAGES, error) < 0 || schema_create(copy, error) < 0 ||
        db_run(copy, "BEGIN", error) < 0)
        return -1;
    for (size_t i = 0; i < LENGTH(digest_tables); i++) {
        if (copy_table(copy, db, digest_tables[i], error) < 0)
            return -1;
    }
    return db_run(copy, "COMMIT", error) < 0 ? -1 : write_copy(copy, digest, size, error);
}

sqlite3 *publish_open(const char *path, struct error *error)
{
    AUTO_FREE char *escaped = layout_escape(path);
    AUTO_FREE char *uri = must_format("file:%s?immutable=1&mode=ro", escaped);
    AUTO_DB sqlite3 *db = db_open(uri, SQLITE_OPEN_READONLY | SQLITE_OPEN_URI, error);
    if (!db || schema_check(db, error) < 0)
        return NULL;
    return TAKE(db);
}

void publish_withdraw(const char *path)
{
    AUTO_FREE char *digest = layout_digest_of(path), *run = directory_of(path);
    AUTO_FREE char *job = directory_of(run);
    unlink(digest);
    unlink(path);
    if (rmdir(run) == 0)
        rmdir(job);
}

/* How much of a whole file's path names its store. */
static size_t store_length(const char *path)
{
    size_t length = strlen(path);
    for (int slashes = 0; length > 0 && slashes < STORE_LEVELS;)
        slashes += path[--length] == '/';
    return length;
}

char *publish_refuge_of(const char *runtime, const char *path)
{
    return must_format("%s/" PUBLISH_REFUGE "%s", runtime, path + store_length(path));
}

static bool is_bound_for(const char *destination, const char *store)
{
    AUTO_FREE char *own = must_format("%.*s", (int)store_length(destination), destination);
    return path_is_same(own, store);
}

/* NULL for a file that never got its first ranks. */
static char *destination_of(sqlite3 *db)
{
    struct error ignored;
    AUTO_STATEMENT sqlite3_stmt *query = db_prepare(db, "SELECT destination FROM node", &ignored);
    if (!query || sqlite3_step(query) != SQLITE_ROW)
        return NULL;
    return must_strdup((const char *)sqlite3_column_text(query, 0));
}

static int publish_leftover(const char *runtime, const char *name, const char *store,
                            struct error *error)
{
    struct error ignored; /* a living collector has it, or it is for a newer perfd */
    AUTO_FREE char *path = must_format("%s/%s", runtime, name);
    struct working *working = working_open(path, &ignored);
    if (!working)
        return 0;
    AUTO_FREE char *destination = destination_of(working_db(working));
    if (!destination || (store && !is_bound_for(destination, store))) {
        working_close(working, !destination);
        return 0;
    }

    size_t size;
    int64_t running;
    sqlite3 *db = working_db(working);
    if (working_settle(working, &running, error) < 0 || db_run(db, "BEGIN", error) < 0 ||
        rollup_rebuild(db, error) < 0 || db_run(db, "COMMIT", error) < 0 ||
        publish_whole(db, destination, &size, error) < 0) {
        working_close(working, false);
        return error_set(error, "%s; the results stay in %s", error->text, runtime);
    }
    AUTO_FREE char *refuge = publish_refuge_of(runtime, destination);
    publish_withdraw(refuge);
    working_close(working, running == 0);
    return 0;
}

int publish_leftovers(const char *runtime, const char *store, struct error *error)
{
    int result = 0;
    AUTO_CLOSEDIR DIR *directory = opendir(runtime);
    for (struct dirent *entry; directory && (entry = readdir(directory));) {
        if (fnmatch("*" WORKING_SUFFIX, entry->d_name, FNM_PERIOD) == 0 &&
            publish_leftover(runtime, entry->d_name, store, error) < 0)
            result = -1;
    }
    return result;
}
