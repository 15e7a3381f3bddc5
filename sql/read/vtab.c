#include "sql/read/vtab.h"

#include "support/alloc.h"
#include "support/cleanup.h"

int vtab_connect(sqlite3 *db, const char *columns, size_t size, sqlite3_vtab **table)
{
    AUTO_FREE char *sql = must_format("CREATE TABLE x (%s)", columns);
    sqlite3_vtab_config(db, SQLITE_VTAB_INNOCUOUS);
    int result = sqlite3_declare_vtab(db, sql);
    *table = result == SQLITE_OK ? must_calloc(1, size) : NULL;
    return result;
}

int vtab_disconnect(sqlite3_vtab *table)
{
    free(table);
    return SQLITE_OK;
}

int vtab_close(sqlite3_vtab_cursor *cursor)
{
    free(cursor);
    return SQLITE_OK;
}

int vtab_next(sqlite3_vtab_cursor *cursor)
{
    ((struct vtab_cursor *)cursor)->at++;
    return SQLITE_OK;
}

int vtab_is_at_end(sqlite3_vtab_cursor *cursor)
{
    const struct vtab_cursor *range = (struct vtab_cursor *)cursor;
    return range->at >= range->end;
}

int vtab_row_id(sqlite3_vtab_cursor *cursor, sqlite3_int64 *id)
{
    *id = (sqlite3_int64)((struct vtab_cursor *)cursor)->at;
    return SQLITE_OK;
}
