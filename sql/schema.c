#include "sql/schema.h"

#include <stdio.h>

#include "sql/db.h"
#include "sql/store_sql.h"

#define APPLICATION_ID 0x70726664 /* "prfd" */

/* Append only: a released migration never changes. */
static const char *const migrations[] = {
    sql_migrations_0001_initial,
};

static const int64_t current_format = LENGTH(migrations);

static int read_format(sqlite3 *db, int64_t *format, struct error *error)
{
    int64_t application;
    if (db_integer(db, "PRAGMA user_version", format, error) < 0 ||
        db_integer(db, "PRAGMA application_id", &application, error) < 0)
        return -1;
    errno = 0; /* what follows is the file's own fault */
    if (*format < 0 || (*format > 0 && application != APPLICATION_ID))
        return error_set(error, "it is not a perfd file");
    if (*format > current_format)
        return error_set(error, "it has format %ld, from a newer perfd; this one reads up to %ld",
                         (long)*format, (long)current_format);
    return 0;
}

static int apply_from(sqlite3 *db, int64_t format, struct error *error)
{
    for (; format < current_format; format++) {
        if (db_run(db, migrations[format], error) < 0)
            return -1;
    }
    char stamp[96];
    snprintf(stamp, sizeof stamp, "PRAGMA application_id = %d; PRAGMA user_version = %ld",
             APPLICATION_ID, (long)current_format);
    return db_run(db, stamp, error);
}

int schema_migrate(sqlite3 *db, struct error *error)
{
    int64_t format;
    if (read_format(db, &format, error) < 0)
        return -1;
    if (format == current_format)
        return 0;
    if (db_run(db, "BEGIN", error) == 0 && apply_from(db, format, error) == 0 &&
        db_run(db, "COMMIT", error) == 0)
        return 0;
    sqlite3_exec(db, "ROLLBACK", NULL, NULL, NULL);
    return -1;
}

int schema_check(sqlite3 *db, struct error *error)
{
    int64_t format;
    if (read_format(db, &format, error) < 0)
        return -1;
    return format > 0 ? 0 : error_set(error, "it is empty, or not a perfd file");
}
