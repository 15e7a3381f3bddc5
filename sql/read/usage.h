/* How each rank's time divides, and the sums of that for each node: the tables beneath the views of
 * views/split.sql. The rules of findings go through them many times, so they are in memory. */
#pragma once

#include "sql/read/sheet.h"

#define USAGE_RANKS "merged_rank_usage"
#define USAGE_NODES "merged_node_split"

struct usage {
    struct sheet ranks, nodes;
};

/* The query for usage_add, from one with the columns of a node file's rank_usage. The caller frees
 * it. */
char *usage_sql(const char *source);

/* Adds the two tables, which are empty so far. `usage` must stay where it is. */
int usage_attach(struct usage *usage, sqlite3 *db, struct error *error);

void usage_add(struct usage *usage, const struct node_rows *rows);

/* Divides the time, once all nodes have been added. */
void usage_finish(struct usage *usage);

/* Makes room for another run. */
void usage_empty(struct usage *usage);

void usage_clear(struct usage *usage);
