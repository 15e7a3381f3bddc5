#include "sql/db.h"

#include <stdarg.h>
#include <string.h>

#include "sql/wide.h"
#include "support/alloc.h"

int db_error(sqlite3 *db, struct error *error)
{
    int code = sqlite3_errcode(db);
    errno = code == SQLITE_NOMEM                              ? ENOMEM
            : code == SQLITE_CORRUPT || code == SQLITE_NOTADB ? DB_DAMAGED
                                                              : sqlite3_system_errno(db);
    if (errno && (code == SQLITE_CANTOPEN || code == SQLITE_IOERR))
        return error_errno(error, "%s", sqlite3_errmsg(db));
    return error_set(error, "%s", sqlite3_errmsg(db));
}

int db_query_error(sqlite3 *db, struct error *error)
{
    int code = sqlite3_errcode(db);
    db_error(db, error);
    if (code != SQLITE_FULL && code != SQLITE_CANTOPEN && code != SQLITE_IOERR)
        return error_set(error, "the query failed: %s", error->text);
    return error_set(error,
                     "cannot merge or sort the data in a temporary file: %s (TMPDIR names its "
                     "directory)",
                     error->text);
}

sqlite3 *db_open(const char *path, int flags, struct error *error)
{
    AUTO_DB sqlite3 *db = NULL;
    if (sqlite3_open_v2(path, &db, flags | SQLITE_OPEN_NOMUTEX, NULL) != SQLITE_OK ||
        wide_add_sum(db) != SQLITE_OK) {
        db_error(db, error);
        return NULL;
    }
    return TAKE(db);
}

char *db_quote(const char *text)
{
    char *quoted = sqlite3_mprintf("%Q", text), *copy = must_strdup(quoted ? quoted : "NULL");
    sqlite3_free(quoted);
    return copy;
}

int db_run(sqlite3 *db, const char *sql, struct error *error)
{
    return sqlite3_exec(db, sql, NULL, NULL, NULL) == SQLITE_OK ? 0 : db_error(db, error);
}

sqlite3_stmt *db_prepare(sqlite3 *db, const char *sql, struct error *error)
{
    sqlite3_stmt *statement = NULL;
    if (sqlite3_prepare_v2(db, sql, -1, &statement, NULL) != SQLITE_OK)
        db_error(db, error);
    return statement;
}

static void bind(sqlite3_stmt *statement, int at, char type, va_list *arguments)
{
    if (type == 't' || type == 'T') {
        sqlite3_bind_text(statement, at, va_arg(*arguments, const char *), -1, SQLITE_STATIC);
    } else if (type == 'i' || type == 'I') {
        int64_t integer = va_arg(*arguments, int64_t);
        if (type == 'i' || integer >= 0)
            sqlite3_bind_int64(statement, at, integer);
        else
            sqlite3_bind_null(statement, at);
    } else if (type == 'b') {
        const void *bytes = va_arg(*arguments, const void *);
        sqlite3_bind_blob64(statement, at, bytes, va_arg(*arguments, size_t), SQLITE_STATIC);
    } else {
        sqlite3_bind_double(statement, at, va_arg(*arguments, double));
    }
}

sqlite3_stmt *db_bind(sqlite3_stmt *statement, const char *types, ...)
{
    va_list arguments;
    va_start(arguments, types);
    for (int i = 0; types[i]; i++)
        bind(statement, i + 1, types[i], &arguments);
    va_end(arguments);
    return statement;
}

int db_step(sqlite3_stmt *statement, int64_t *value, struct error *error, const char *types, ...)
{
    va_list arguments;
    va_start(arguments, types);
    for (int i = 0; types[i]; i++)
        bind(statement, i + 1, types[i], &arguments);
    va_end(arguments);

    int result = sqlite3_step(statement);
    if (value)
        *value = result == SQLITE_ROW ? sqlite3_column_int64(statement, 0) : 0;
    if (sqlite3_reset(statement) != SQLITE_OK)
        return db_error(sqlite3_db_handle(statement), error);
    return 0;
}

int db_integer(sqlite3 *db, const char *sql, int64_t *value, struct error *error)
{
    AUTO_STATEMENT sqlite3_stmt *statement = db_prepare(db, sql, error);
    if (!statement)
        return -1;
    if (sqlite3_step(statement) != SQLITE_ROW)
        return db_error(db, error);
    *value = sqlite3_column_int64(statement, 0);
    return 0;
}

sqlite3_stmt *db_prepare_insert(sqlite3 *db, const char *table, int columns, struct error *error)
{
    sqlite3_str *text = sqlite3_str_new(db);
    sqlite3_str_appendf(text, "INSERT INTO %s VALUES (?", table);
    for (int i = 1; i < columns; i++)
        sqlite3_str_appendall(text, ",?");
    sqlite3_str_appendall(text, ")");
    char *sql = sqlite3_str_finish(text);
    sqlite3_stmt *insert = db_prepare(db, sql, error);
    sqlite3_free(sql);
    return insert;
}

int db_insert_row(sqlite3_stmt *insert, sqlite3_stmt *row)
{
    for (int i = 0, columns = sqlite3_column_count(row); i < columns; i++)
        sqlite3_bind_value(insert, i + 1, sqlite3_column_value(row, i));
    sqlite3_step(insert);
    return sqlite3_reset(insert) == SQLITE_OK ? 0 : -1;
}

void db_set_journal(unsigned char header[DB_HEADER_SIZE], enum journal journal)
{
    const size_t for_writers = 18, for_readers = 19;
    header[for_writers] = header[for_readers] = (unsigned char)journal;
}

int db_copy(sqlite3 *to, sqlite3 *from, struct error *error)
{
    sqlite3_backup *backup = sqlite3_backup_init(to, "main", from, "main");
    if (!backup)
        return db_error(to, error);
    int result = sqlite3_backup_step(backup, -1);
    sqlite3_backup_finish(backup);
    return result == SQLITE_DONE ? 0 : error_set(error, "%s", sqlite3_errstr(result));
}

/* The script's first statement, or NULL if there is none left. It moves `script` past it. */
static int next_kept(sqlite3 *db, const char **script, sqlite3_stmt **found, struct error *error)
{
    for (*found = NULL; (*found = sqlite3_next_stmt(db, *found));) {
        const char *text = sqlite3_sql(*found);
        size_t length = strlen(text);
        if (strncmp(*script, text, length) == 0 &&
            (!(*script)[length] || text[length - 1] == ';')) {
            *script += length;
            return 0;
        }
    }
    return sqlite3_prepare_v3(db, *script, -1, SQLITE_PREPARE_PERSISTENT, found, script) ==
                   SQLITE_OK
               ? 0
               : db_error(db, error);
}

sqlite3_stmt *db_prepare_kept(sqlite3 *db, const char *sql, struct error *error)
{
    sqlite3_stmt *statement;
    return next_kept(db, &sql, &statement, error) < 0 ? NULL : statement;
}

int db_run_kept(sqlite3 *db, const char *script, struct error *error)
{
    while (*script) {
        sqlite3_stmt *statement;
        if (next_kept(db, &script, &statement, error) < 0)
            return -1;
        if (statement && (sqlite3_step(statement), sqlite3_reset(statement)) != SQLITE_OK)
            return db_error(db, error);
    }
    return 0;
}

void db_drop_kept(sqlite3 *db)
{
    for (sqlite3_stmt *statement; db && (statement = sqlite3_next_stmt(db, NULL));)
        sqlite3_finalize(statement);
}
