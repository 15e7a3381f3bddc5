/* Fills the tables of a merged run from its node files. A set of tables is a set of bits. */
#pragma once

#include "sql/read/merge.h"

struct copy_target {
    sqlite3 *db; /* has the tables of tables.sql */
    char *directory;
    struct merge_scope scope;
    struct texts *warnings;
};

/* The set with just this table, or the empty set if it is not one that is copied. */
uint64_t copy_table_named(const char *name);

/* The tables that tell how complete the run is, which every report needs. */
uint64_t copy_status_tables(void);

/* One pass over the nodes. A node is copied whole or not at all. Fails if none can be read. */
int copy_tables(const struct copy_target *target, uint64_t tables, struct error *error);
