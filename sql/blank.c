#include "sql/blank.h"

#include <string.h>

#include "sql/db.h"
#include "sql/schema.h"
#include "support/alloc.h"

/* A database that SQLite has been given as bytes cannot grow past 1 GB; a copy of it can. */
sqlite3 *blank_open(struct error *error)
{
    AUTO_DB sqlite3 *blank = db_open(":memory:", SQLITE_OPEN_READWRITE, error);
    AUTO_DB sqlite3 *db = db_open(":memory:", SQLITE_OPEN_READWRITE, error);
    if (!blank || !db)
        return NULL;
    sqlite3_int64 size = (sqlite3_int64)blank_size;
    if (sqlite3_deserialize(blank, "main", (unsigned char *)blank_bytes, size, size,
                            SQLITE_DESERIALIZE_READONLY) != SQLITE_OK) {
        db_error(blank, error);
        return NULL;
    }
    return db_run(db, SCHEMA_PAGES, error) == 0 && db_copy(db, blank, error) == 0 ? TAKE(db) : NULL;
}

int blank_attach(sqlite3 *db, const char *name, struct error *error)
{
    if (sqlite3_txn_state(db, name) >= 0)
        return 0;
    AUTO_FREE char *attach = must_format("ATTACH ':memory:' AS %s", name);
    AUTO_FREE char *detach = must_format("DETACH %s", name);
    if (db_run(db, attach, error) < 0)
        return -1;
    sqlite3_int64 size = (sqlite3_int64)blank_size;
    unsigned char *bytes = sqlite3_malloc64(blank_size);
    if (bytes && sqlite3_deserialize(db, name, memcpy(bytes, blank_bytes, blank_size), size, size,
                                     SQLITE_DESERIALIZE_FREEONCLOSE |
                                         SQLITE_DESERIALIZE_RESIZEABLE) == SQLITE_OK)
        return 0;
    sqlite3_exec(db, detach, NULL, NULL, NULL);
    return error_set(error, "out of memory");
}
