/* What each part of the writer is given. A part stores one kind of data, and is listed in writer.c.
 * After the first failure all further steps do nothing, so parts need check none. */
#pragma once

#include "collectd/record.h"
#include "collectd/times.h"
#include "sql/db.h"

struct writer {
    sqlite3 *db;
    struct map statements; /* by the address of their text */
    struct error *error;
    bool failed;
    /* Ids that this save has looked up: a node's ranks have the same. */
    struct map regions, sites, functions;
};

/* A process whose row and paths have just been stored. */
struct written {
    int64_t process; /* its id in the database */
    const struct record *record;
    const struct profile *profile;
    const struct times *times;
    const int64_t
        *regions; /* by their ids in the profile: those in the database, if they have paths */
    double tick_s;
};

/* Runs one statement, as db_step does. `sql` must be a constant: it is compiled once. */
#define WRITE(writer, value, sql, ...)                                                     \
    ({                                                                                     \
        sqlite3_stmt *compiled = write_statement(writer, sql);                             \
        if (compiled)                                                                      \
            (writer)->failed = db_step(compiled, value, (writer)->error, __VA_ARGS__) < 0; \
    })

/* Runs the statement that follows for each row of a query. It must not leave the loop. */
#define WRITE_ROWS(row, writer, sql, ...)                              \
    for (sqlite3_stmt *row = write_statement(writer, sql),             \
                      *bound = row ? db_bind(row, __VA_ARGS__) : NULL; \
         bound && write_next_row(writer, row);)

/* For the arguments of WRITE. */
#define I(integer) ((int64_t)(integer))

static inline int64_t or_null(uint64_t id)
{
    return id ? I(id) : -1;
}

/* NULL once the writer has failed. */
sqlite3_stmt *write_statement(struct writer *writer, const char *sql);

bool write_next_row(struct writer *writer, sqlite3_stmt *row);

/* Resets all statements. They stay compiled, as db_prepare_kept says. */
void write_finish(struct writer *writer);

/* The id of a path's call site, which is resolved once for the whole node; negative without one. */
int64_t write_site(struct writer *writer, const struct profile *profile,
                   const struct profile_path *path);

/* The id of a path's region. */
int64_t write_region(struct writer *writer, const struct profile *profile,
                     const struct profile_path *path);

/* The id of a counter's event. */
int64_t write_event(struct writer *writer, const char *name);

/* Adds to a process's losses: `description` reads well after the count. */
void write_loss(struct writer *writer, int64_t process, const char *kind, uint64_t count,
                const char *description);
