/* The few things that every user of SQLite here needs. */
#pragma once

#include <math.h>
#include <sqlite3.h>
#include <stdint.h>

#include "support/cleanup.h"
#include "support/error.h"

#define AUTO_DB CLEANUP(cleanup_db)
#define AUTO_STATEMENT CLEANUP(cleanup_statement)

static inline void cleanup_db(sqlite3 **db)
{
    sqlite3_close_v2(*db);
}

static inline void cleanup_statement(sqlite3_stmt **statement)
{
    sqlite3_finalize(*statement);
}

/* A text column, with "" for NULL. It lasts until the statement's next step. */
static inline const char *row_text(sqlite3_stmt *row, int column)
{
    const char *text = (const char *)sqlite3_column_text(row, column);
    return text ? text : "";
}

/* A column with a number, or NAN for NULL. */
static inline double row_real(sqlite3_stmt *row, int column)
{
    return sqlite3_column_type(row, column) == SQLITE_NULL ? NAN
                                                           : sqlite3_column_double(row, column);
}

#define DB_DAMAGED EBADMSG

/* Sets the error and errno from the connection's last failure, and returns -1. */
int db_error(sqlite3 *db, struct error *error);

/* The same in a user's words, for a query that may have needed a temporary file. */
int db_query_error(sqlite3 *db, struct error *error);

/* `flags` are SQLITE_OPEN_ flags. NULL on failure. */
sqlite3 *db_open(const char *path, int flags, struct error *error);

/* The text as a literal of SQL. The caller frees it. */
char *db_quote(const char *text);

/* Runs any number of statements. */
int db_run(sqlite3 *db, const char *sql, struct error *error);

/* NULL on failure. */
sqlite3_stmt *db_prepare(sqlite3 *db, const char *sql, struct error *error);

/* Binds one argument for each letter of `types`, and steps the statement once:
 *   t  const char *     i  int64_t     d  double     b  const void *, then its size_t
 * A capital is the same with NULL for a NULL pointer, a negative integer or NAN. If `value` is
 * not NULL it gets the first column of the first row, or 0 if there is no row. */
int db_step(sqlite3_stmt *statement, int64_t *value, struct error *error, const char *types, ...);

/* Only binds. Returns the statement. */
sqlite3_stmt *db_bind(sqlite3_stmt *statement, const char *types, ...);

/* Runs a query that yields one integer. */
int db_integer(sqlite3 *db, const char *sql, int64_t *value, struct error *error);

/* A statement that adds a row of so many columns to a table. NULL on failure. */
sqlite3_stmt *db_prepare_insert(sqlite3 *db, const char *table, int columns, struct error *error);

/* Runs that with the row that another statement, of any connection, has stepped to. */
int db_insert_row(sqlite3_stmt *insert, sqlite3_stmt *row);

/* The start of a database's bytes says which journal it uses. */
#define DB_HEADER_SIZE 100
enum journal {
    JOURNAL_ROLLBACK = 1,
    JOURNAL_WAL
};
void db_set_journal(unsigned char header[DB_HEADER_SIZE], enum journal journal);

/* Replaces all of `to` with all of `from`. */
int db_copy(sqlite3 *to, sqlite3 *from, struct error *error);

/* As db_prepare and db_run, for SQL that comes round again: compiling it is most of a small save.
 * The statements stay with `db`, and must be left reset. db_drop_kept comes before it is closed. */
sqlite3_stmt *db_prepare_kept(sqlite3 *db, const char *sql, struct error *error);
int db_run_kept(sqlite3 *db, const char *script, struct error *error);
void db_drop_kept(sqlite3 *db);
