/* Walks through a query beside another: both are ordered by their first columns, rank and perhaps
 * path. A join in SQL would have to index the merged run first. */
#pragma once

#include "cli/perfq/counts/sums.h"

#define AUTO_CURSOR CLEANUP(cursor_close)

struct cursor {
    struct walk *walk;
    sqlite3_stmt *row; /* NULL at the end */
};

extern const struct walk_query cursor_path_counts;

int cursor_open(struct cursor *cursor, struct request *request, struct walk_query query);

/* Passes over earlier rows, and tells whether the cursor is then at one of this rank. */
bool cursor_at(struct cursor *cursor, int64_t rank);

void cursor_next(struct cursor *cursor);

/* For a cursor on cursor_path_counts: adds this path's counts to the reading. */
void cursor_take_path(struct cursor *cursor, const struct measures *measures, int64_t rank,
                      int64_t path, struct reading *reading);

/* Fails if a step has. */
int cursor_check(const struct cursor *cursor, struct request *request);

void cursor_close(struct cursor *cursor);
