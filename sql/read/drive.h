/* A connection that reads one published file after another, as a drive takes disks.
 *
 * Opening a database parses its schema, which costs ten times more than reading a node's rollup.
 * While the files have the same schema, a drive keeps that, and its compiled statements too. */
#pragma once

#include <sys/types.h>

#include "sql/db.h"
#include "support/alloc.h"
#include "support/bytes.h"

/* Called for each new connection, to add functions or temporary views. */
typedef int drive_set_up(sqlite3 *db, void *context, struct error *error);

struct drive_span {
    int64_t start, end;
};

/* All zeros is an empty drive. */
struct drive {
    sqlite3 *db;
    struct bytes schema;    /* what `db` was opened with */
    struct drive_span span; /* where that was in its file, after the first page */
    char *pages;            /* NULL, or a copy of both */
    size_t pages_size;
    drive_set_up *set_up; /* may be NULL */
    void *context;
};

/* Makes `db` read the file, which is never locked. Refuses what is not a store file of a format
 * that this release reads. On failure, errno is ENOENT if there is no such file. */
int drive_load(struct drive *drive, const char *path, struct error *error);

/* Also finalizes the connection's statements. */
void drive_close(struct drive *drive);
