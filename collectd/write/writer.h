/* Writes snapshots into a node's database. */
#pragma once

#include <sqlite3.h>

#include "collectd/snapshot.h"

/* The file's own row. */
struct node_row {
    const struct run_facts *facts;
    const char *run_key, *user, *destination;
};

/* Replaces the rows of the snapshot's processes and rebuilds the rollup, all or nothing. */
int writer_write(sqlite3 *db, const struct node_row *node, const struct snapshot *snapshot,
                 struct error *error);
