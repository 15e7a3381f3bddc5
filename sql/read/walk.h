/* The rows of a query on a run's detail, from one node's file after another. Nothing is copied, and
 * nothing larger than a node is sorted. Where that would not give the same rows, they come from the
 * merged run. */
#pragma once

#include "sql/read/merge.h"

#define AUTO_WALK CLEANUP(cleanup_walk)

/* What the reader of the rows relies on. */
enum walk_promise {
    WALK_MERGED,      /* the rows are those of the merged run */
    WALK_BY_RANK,     /* each row is of one rank, and they are ordered by it first */
    WALK_WHOLE_RANKS, /* each row is of one rank; the nodes may come in any order */
    WALK_ANY,         /* nothing: it adds the rows up */
};

struct walk_query {
    const char *sql; /* on the views of the run that on-node.sql has too */
    enum walk_promise promise;
    /* NULL, or a faster way to a node's rows, on its tables and node_peers of node-peers.sql. */
    const char *node_sql;
};

struct walk;

/* The merge must outlive the walk. NULL on failure. */
struct walk *walk_create(struct merge *merge, struct walk_query query, struct error *error);
void walk_destroy(struct walk *walk);

/* The statement, stepped to the next row; NULL at the end or on failure. A node that cannot be
 * read is passed over with a warning, and no longer counts as having reported. */
sqlite3_stmt *walk_next(struct walk *walk);

/* Fails if a step has. Otherwise, how many nodes were passed over. */
int walk_check(const struct walk *walk, struct error *error);

static inline void cleanup_walk(struct walk **walk)
{
    walk_destroy(*walk);
}
