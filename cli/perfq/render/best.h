/* The few rows that a sort would put first, out of any number. */
#pragma once

#include "cli/perfq/render/render.h"
#include "support/alloc.h"

#define BEST_MOST_ROWS 1000 /* of a sort with a limit; more are left to SQLite */

/* In place of a sort: the rows that come first. */
#define BEST_FIRST ((struct sort){.column = -1})

struct best_row {
    int64_t number; /* the caller's; of rows that tie, the earlier stays */
    struct cell *cells;
};

struct best {
    size_t width, room;
    struct sort sort;
    ARRAY(struct best_row) rows; /* the best first */
};

struct best best_start(size_t width, struct sort sort, size_t room);
void best_add(struct best *best, const struct cell *cells, int64_t number);

/* Hands the rows on, and has the renderer count the others of `rows` as left out. */
void best_render(const struct best *best, struct renderer *renderer, int64_t rows);

void best_clear(struct best *best);
