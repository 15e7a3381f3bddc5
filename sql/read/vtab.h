/* What our virtual tables have in common: each has its rows in memory, and a cursor is a range of
 * them. Most of these are methods for a sqlite3_module. */
#pragma once

#include <sqlite3.h>
#include <stddef.h>

/* A cursor is this, or starts with it. */
struct vtab_cursor {
    sqlite3_vtab_cursor base;
    size_t at, end;
};

/* For xConnect: declares a table that any view may use, and allocates `size` zeroed bytes for it.
 */
int vtab_connect(sqlite3 *db, const char *columns, size_t size, sqlite3_vtab **table);
int vtab_disconnect(sqlite3_vtab *table);

/* Frees a cursor that xOpen has allocated. */
int vtab_close(sqlite3_vtab_cursor *cursor);

int vtab_next(sqlite3_vtab_cursor *cursor);
int vtab_is_at_end(sqlite3_vtab_cursor *cursor);
int vtab_row_id(sqlite3_vtab_cursor *cursor, sqlite3_int64 *id);
