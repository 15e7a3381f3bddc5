#include "sql/publish.h"

#include <fnmatch.h>
#include <string.h>

#include "sql/blank.h"
#include "sql/db.h"
#include "sql/layout.h"
#include "sql/marks.h"
#include "sql/rollup.h"
#include "sql/schema.h"
#include "sql/store_sql.h"
#include "sql/working.h"
#include "support/alloc.h"
#include "support/files.h"

#define MAKE_TRIES 3
#define STORE_LEVELS 3 /* job, run, file */

static int write_copy(sqlite3 *db, const char *name, const char *path, size_t *size,
                      struct error *error)
{
    sqlite3_int64 length = 0;
    unsigned char *bytes = sqlite3_serialize(db, name, &length, 0);
    if (!bytes)
        return error_set(error, "cannot copy the working file: out of memory");
    db_set_journal(bytes, JOURNAL_ROLLBACK); /* readers must look for no log */
    *size = (size_t)length;

    /* Directories are made only on a miss, which spares a shared file system the question. Another
     * node that withdraws a run may remove the job's, while that is still empty. */
    AUTO_FREE char *directory = must_directory_of(path);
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
    if (write_copy(db, "main", path, size, error) < 0)
        return -1;
    AUTO_FREE char *digest = layout_digest_of(path);
    unlink(digest);
    return 0;
}

/* The digest stays attached, so that its statements are compiled once. */
int publish_digest(sqlite3 *db, const char *path, size_t *size, struct error *error)
{
    AUTO_FREE char *digest = layout_digest_of(path);
    if (blank_attach(db, "digest", error) == 0 && db_run_kept(db, sql_collector_digest, error) == 0)
        return write_copy(db, "digest", digest, size, error);
    sqlite3_exec(db, "ROLLBACK", NULL, NULL, NULL);
    return -1;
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
    AUTO_FREE char *digest = layout_digest_of(path), *run = must_directory_of(path);
    AUTO_FREE char *job = must_directory_of(run);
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

/* A successor that could not open the file has worked in memory, and may have seen the end. */
static bool is_outdated(sqlite3 *db, const char *destination)
{
    struct error ignored;
    AUTO_DB sqlite3 *published = publish_open(destination, &ignored);
    if (!published)
        return false;
    AUTO_STATEMENT sqlite3_stmt *own =
        db_prepare(db, "SELECT token, elapsed_s FROM process", &ignored);
    AUTO_STATEMENT sqlite3_stmt *ended =
        db_prepare(published,
                   "SELECT 1 FROM process WHERE token = ? AND elapsed_s >= ?"
                   " AND state NOT IN ('running', 'lost')",
                   &ignored);
    int64_t found = own && ended;
    while (found && sqlite3_step(own) == SQLITE_ROW)
        db_step(ended, &found, &ignored, "id", (int64_t)sqlite3_column_int64(own, 0),
                sqlite3_column_double(own, 1));
    return found && sqlite3_reset(own) == SQLITE_OK;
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
    if (is_outdated(working_db(working), destination)) {
        working_close(working, true);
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
