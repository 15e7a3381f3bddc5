#include "sql/working.h"

#include <fcntl.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>

#include "sql/blank.h"
#include "sql/db.h"
#include "sql/schema.h"
#include "support/alloc.h"
#include "support/files.h"
#include "support/proc.h"

struct working {
    char *path;
    int lock; /* -1 in memory */
    sqlite3 *db;
};

/* Our own lock makes SQLite's, and its shared memory, needless. Nothing is synced: the log covers
 * the death of the collector, and that of the node takes the runtime directory with it. */
#define SETTINGS "PRAGMA temp_store = MEMORY;"
#define FILE_SETTINGS "PRAGMA locking_mode = EXCLUSIVE; PRAGMA synchronous = OFF;" SETTINGS

static void remove_log(const char *path)
{
    AUTO_FREE char *log = must_format("%s-wal", path);
    unlink(log);
}

static void remove_files(const char *path)
{
    remove_log(path);
    unlink(path);
}

static int lock_file(const char *path, struct error *error)
{
    struct stat status;
    AUTO_CLOSE int fd = open(path, O_RDWR | O_CREAT | O_NOFOLLOW | O_CLOEXEC, 0600);
    if (fd < 0 || flock(fd, LOCK_EX | LOCK_NB) < 0 || fstat(fd, &status) < 0)
        return error_errno(error, "cannot open %s", path);
    if (status.st_nlink == 0) { /* the last holder removed it while we were opening it */
        errno = EWOULDBLOCK;
        return error_errno(error, "cannot open %s", path);
    }
    return take_fd(&fd);
}

static struct working *create(const char *path, int lock, sqlite3 *db)
{
    struct working *working = must_calloc(1, sizeof *working);
    *working = (struct working){must_strdup(path), lock, db};
    return working;
}

static bool has_header(int fd)
{
    char first = 0;
    return pread(fd, &first, 1, 0) < 0 || first;
}

/* The header comes last, so a file that was left half made passes for a new one. */
static int make_blank(const char *path, int fd, struct error *error)
{
    unsigned char header[DB_HEADER_SIZE];
    memcpy(header, blank_bytes, sizeof header);
    db_set_journal(header, JOURNAL_WAL);
    remove_log(path);
    if (write_at(fd, blank_bytes + sizeof header, blank_size - sizeof header, sizeof header) == 0 &&
        write_at(fd, header, sizeof header, 0) == 0)
        return 0;
    return error_set(error, "%s", strerror(errno));
}

static sqlite3 *open_file(const char *path, struct error *error)
{
    AUTO_DB sqlite3 *db = NULL;
    if (sqlite3_open_v2(path, &db, SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOMUTEX, "unix-none")) {
        db_error(db, error);
        return NULL;
    }
    return db_run(db, FILE_SETTINGS "PRAGMA journal_mode = WAL", error) == 0 &&
                   schema_migrate(db, error) == 0
               ? TAKE(db)
               : NULL;
}

struct working *working_open(const char *path, struct error *error)
{
    AUTO_CLOSE int lock = lock_file(path, error);
    if (lock < 0)
        return NULL;
    bool is_new = !has_header(lock);
    sqlite3 *db = is_new && make_blank(path, lock, error) < 0 ? NULL : open_file(path, error);
    if (db)
        return create(path, take_fd(&lock), db);
    if (is_new)
        remove_files(path);
    errno = EIO;
    error_set(error, "cannot use %s: %s", path, error->text);
    return NULL;
}

static sqlite3 *open_memory(struct error *error)
{
    AUTO_DB sqlite3 *db = blank_open(error);
    return db && db_run(db, SETTINGS, error) == 0 ? TAKE(db) : NULL;
}

struct working *working_open_in_memory(const char *path, struct error *error)
{
    sqlite3 *db = open_memory(error);
    return db ? create(path, -1, db) : NULL;
}

/* Closing would first copy the log into a file that is about to go. */
static void close_file(struct working *working, bool remove)
{
    db_drop_kept(working->db);
    sqlite3_db_config(working->db, SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, remove, NULL);
    sqlite3_close_v2(working->db);
    if (remove && working->lock >= 0)
        remove_files(working->path);
    cleanup_close(&working->lock);
}

int working_move_to_memory(struct working *working, struct error *error)
{
    AUTO_DB sqlite3 *db = open_memory(error);
    if (!db || db_copy(db, working->db, error) < 0)
        return -1;
    close_file(working, true);
    working->db = TAKE(db);
    return 0;
}

int working_start_over(struct working *working, struct error *error)
{
    sqlite3 *db = open_memory(error);
    if (!db)
        return -1;
    close_file(working, true);
    working->db = db;
    return 0;
}

void working_close(struct working *working, bool remove)
{
    if (!working)
        return;
    close_file(working, remove);
    free(working->path);
    free(working);
}

sqlite3 *working_db(const struct working *working)
{
    return working->db;
}

size_t working_size(const struct working *working)
{
    sqlite3_int64 size = 0;
    sqlite3_serialize(working->db, "main", &size, SQLITE_SERIALIZE_NOCOPY);
    return size > 0 ? (size_t)size : 0;
}

bool working_is_in_memory(const struct working *working)
{
    return working->lock < 0;
}

bool working_outlasts_us(const struct working *working)
{
    struct stat status;
    return working->lock >= 0 && fstat(working->lock, &status) == 0 && status.st_nlink > 0;
}

static void sql_alive(sqlite3_context *context, int count, sqlite3_value **values)
{
    (void)count;
    sqlite3_result_int(context, proc_alive(sqlite3_value_int(values[0])));
}

int working_settle(struct working *working, int64_t *running, struct error *error)
{
    sqlite3 *db = working->db;
    sqlite3_create_function(db, "alive", 1, SQLITE_UTF8, NULL, sql_alive, NULL, NULL);
    if (db_run(db,
               "UPDATE process SET state = 'lost' WHERE state = 'running' AND NOT alive(pid);"
               "UPDATE node SET due = NULL"
               " WHERE NOT EXISTS (SELECT 1 FROM process WHERE state = 'running')",
               error) < 0)
        return -1;
    return db_integer(db, "SELECT count(*) FROM process WHERE state = 'running'", running, error);
}
