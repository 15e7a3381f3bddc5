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

/* SQLite gives zeros for a page that it cannot get. Only errno hints at that, though malloc can
 * leave it so and succeed. A copy in memory then tells, and its pages are all there. */
static unsigned char *bytes_of(sqlite3 *db, const char *name, sqlite3_int64 *length,
                               struct error *error)
{
    errno = 0;
    unsigned char *bytes = sqlite3_serialize(db, name, length, 0);
    const char *file = sqlite3_db_filename(db, name);
    if (bytes && (errno == ENOMEM || errno == EIO) && strcmp(name, "main") == 0 && file && *file) {
        sqlite3_free(bytes);
        AUTO_DB sqlite3 *copy = blank_open(error);
        if (!copy || db_copy(copy, db, error) < 0)
            return NULL;
        bytes = sqlite3_serialize(copy, name, length, 0);
    }
    if (!bytes)
        error_set(error, "out of memory");
    return bytes;
}

static int write_copy(sqlite3 *db, const char *name, const char *path, size_t *size,
                      struct error *error)
{
    sqlite3_int64 length = 0;
    unsigned char *bytes = bytes_of(db, name, &length, error);
    if (!bytes)
        return error_set(error, "cannot copy the working file: %s", error->text);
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

/* Read-only and immutable: no lock, no journal, no WAL. */
static sqlite3 *open_published(const char *path, struct error *error)
{
    AUTO_FREE char *escaped = layout_escape(path);
    AUTO_FREE char *uri = must_format("file:%s?immutable=1&mode=ro", escaped);
    return db_open(uri, SQLITE_OPEN_READONLY | SQLITE_OPEN_URI, error);
}

#define HAS_ENDED "state NOT IN ('running', 'lost')"

/* How far a file's ranks have got, the weightiest figure first. */
#define MILESTONES 3
static int read_milestones(sqlite3 *db, int64_t milestones[MILESTONES], struct error *error)
{
    AUTO_STATEMENT sqlite3_stmt *row =
        db_prepare(db,
                   "SELECT sum(" HAS_ENDED "), count(*),"
                   " sum(CAST(1000 * (start + coalesce(elapsed_s, 0)) AS INTEGER)) FROM process",
                   error);
    if (!row || sqlite3_step(row) != SQLITE_ROW)
        return db_error(db, error);
    for (int i = 0; i < MILESTONES; i++)
        milestones[i] = sqlite3_column_int64(row, i);
    return 0;
}

/* 1 if `published` has the end of a process, and `db` has not. */
static int has_other_end(sqlite3 *published, sqlite3 *db, struct error *error)
{
    AUTO_STATEMENT sqlite3_stmt *ended =
        db_prepare(published, "SELECT token FROM process WHERE " HAS_ENDED, error);
    AUTO_STATEMENT sqlite3_stmt *own =
        ended ? db_prepare(db, "SELECT 1 FROM process WHERE token = ? AND " HAS_ENDED, error)
              : NULL;
    int result = SQLITE_DONE;
    int64_t is_known = true;
    while (own && is_known && (result = sqlite3_step(ended)) == SQLITE_ROW) {
        if (db_step(own, &is_known, error, "i", (int64_t)sqlite3_column_int64(ended, 0)) < 0)
            return -1;
    }
    if (result != SQLITE_ROW && result != SQLITE_DONE)
        return db_error(published, error);
    return own ? !is_known : -1;
}

/* 1 if so. */
static int is_later(sqlite3 *published, sqlite3 *db, const int64_t own[MILESTONES],
                    struct error *error)
{
    int64_t theirs[MILESTONES];
    if (schema_check(published, error) < 0 || read_milestones(published, theirs, error) < 0)
        return -1;
    int first = 0;
    while (first < MILESTONES - 1 && theirs[first] == own[first])
        first++;
    return theirs[first] > own[first] ? 1 : has_other_end(published, db, error);
}

/* For a failure that says nothing about the file. */
static bool may_pass(int number)
{
    return number == EMFILE || number == ENFILE || number == ENOMEM || number == EIO ||
           number == ESTALE;
}

int publish_find_later(sqlite3 *db, const char *path, sqlite3 **later, struct error *error)
{
    *later = NULL;
    if (access(path, F_OK) < 0 && !may_pass(errno))
        return 0;
    int64_t own[MILESTONES];
    if (read_milestones(db, own, error) < 0)
        return -1;
    AUTO_DB sqlite3 *published = open_published(path, error);
    int result = published ? is_later(published, db, own, error) : -1;
    if (result < 0 && may_pass(errno))
        return error_set(error, "cannot read %s: %s", path, error->text);
    if (result > 0)
        *later = TAKE(published);
    return 0;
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
static int read_destination(sqlite3 *db, char **destination, struct error *error)
{
    AUTO_STATEMENT sqlite3_stmt *row = db_prepare(db, "SELECT destination FROM node", error);
    int result = row ? sqlite3_step(row) : SQLITE_ERROR;
    *destination = result == SQLITE_ROW ? must_strdup(row_text(row, 0)) : NULL;
    return result == SQLITE_ROW || result == SQLITE_DONE ? 0 : db_error(db, error);
}

/* Sets whether the working file is of no more use. */
static int publish_working(struct working *working, const char *runtime, const char *store,
                           bool *is_spent, struct error *error)
{
    sqlite3 *db = working_db(working);
    AUTO_FREE char *destination = NULL;
    AUTO_DB sqlite3 *later = NULL;
    if (read_destination(db, &destination, error) < 0)
        return -1;
    if (destination && store && !is_bound_for(destination, store))
        return 0;
    /* A successor that could not open the file has worked in memory, and may have got further. */
    if (destination && publish_find_later(db, destination, &later, error) < 0)
        return -1;
    if ((*is_spent = !destination || later))
        return 0;

    size_t size;
    int64_t running;
    if (working_settle(working, &running, error) < 0 || db_run(db, "BEGIN", error) < 0 ||
        rollup_rebuild(db, error) < 0 || db_run(db, "COMMIT", error) < 0 ||
        publish_whole(db, destination, &size, error) < 0)
        return -1;
    AUTO_FREE char *refuge = publish_refuge_of(runtime, destination);
    publish_withdraw(refuge);
    *is_spent = running == 0;
    return 0;
}

static int publish_leftover(const char *runtime, const char *name, const char *store,
                            struct error *error)
{
    struct error ignored; /* a living collector has it, or it is for a newer perfd */
    AUTO_FREE char *path = must_format("%s/%s", runtime, name);
    struct working *working = working_open(path, &ignored);
    if (!working)
        return 0;
    bool is_spent = false;
    int result = publish_working(working, runtime, store, &is_spent, error);
    if (result < 0 && errno == DB_DAMAGED) {
        working_close(working, true);
        return error_set(error, "%s was damaged, and is removed", path);
    }
    working_close(working, is_spent);
    return result < 0 ? error_set(error, "%s; the results stay in %s", error->text, runtime) : 0;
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
