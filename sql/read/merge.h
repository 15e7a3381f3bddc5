/* One run as one database, with the views of docs/views.md.
 *
 * Only the views that a query uses are copied from the node files. The copy is a temporary file
 * behind a small cache, so memory does not grow with the run; only usage.h is an exception. */
#pragma once

#include "sql/read/copy.h"

struct merge;

/* Reads no node yet. `warnings` will get a line for each file that cannot be read, and for detail
 * that is missing or behind. NULL on failure. */
struct merge *merge_create(const char *run_directory, struct merge_scope scope,
                           struct texts *warnings, struct error *error);

/* Every statement must have been finalized. */
void merge_destroy(struct merge *merge);

const struct copy_target *merge_target(const struct merge *merge);

/* Compiles `sql`, and refuses all but a single statement that only reads. NULL on failure. */
sqlite3_stmt *merge_prepare(struct merge *merge, const char *sql, struct error *error);

/* The same checks for a query on one node's file. */
sqlite3_stmt *merge_prepare_on_file(sqlite3 *db, const char *sql, struct error *error);

/* Copies what the statements prepared so far need, in one pass over the nodes. It must come before
 * their first step. Fails if no node can be read. */
int merge_load(struct merge *merge, struct error *error);

/* Works a view out once, for all the queries that will read it. */
int merge_keep(struct merge *merge, const char *view, struct error *error);
