/* Fills the tables of a merged run from its node files. A set of tables is a set of bits. */
#pragma once

#include "sql/read/hosts.h"
#include "sql/read/usage.h"
#include "support/texts.h"

/* The part of the run that the views show. It must outlive the merge. */
struct merge_scope {
    const struct rank_set *ranks; /* NULL for all */
    const char *side;             /* of `peers`: one of its sides, or NULL for all */
};

struct copy_target {
    sqlite3 *db; /* has the tables of tables.sql */
    char *directory;
    struct merge_scope scope;
    struct texts *warnings;
    struct texts detail_warnings; /* for whatever reads detail, as of the last pass */
    bool lacks_detail;            /* then, some node had published only its digest */
    struct hosts hosts;           /* once the status has been copied */
    struct usage usage;
    uint64_t copied; /* a set of tables */
};

/* For a query on a node's file: the functions that it may use; its text, after the definitions of
 * node_ranks and node_peers, which the caller frees; and its parameter :side. */
int copy_set_up_node(const struct copy_target *target, sqlite3 *db, struct error *error);
char *copy_node_sql(const char *sql);
void copy_bind_side(const struct copy_target *target, sqlite3_stmt *query);

/* The set with just this table, or the empty set if it is not one that is copied. */
uint64_t copy_table_named(const char *name);

/* The tables that tell how complete the run is, which every report needs. */
uint64_t copy_status_tables(void);

/* Copies those that have not been yet, mostly in one pass over the nodes. A node is copied whole or
 * not at all. Fails if none can be read. */
int copy_tables(struct copy_target *target, uint64_t tables, struct error *error);
