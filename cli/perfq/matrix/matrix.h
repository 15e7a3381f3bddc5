/* The communication matrix in two dimensions: senders down, receivers across. */
#pragma once

#include "cli/perfq/request.h"

#define AUTO_GRID CLEANUP(cleanup_grid)

struct metric {
    const char *name, *title;
    enum column_type type;
    int place; /* among the columns of commmatrix.sql */
};

/* Every cell of one metric, with totals. Its memory grows with a side, not with the area, unless
 * it is a table. */
struct grid;

/* How many it would have, without the totals. The run must be open. */
int64_t grid_cells(const struct request *request);

/* Sends the rows to a renderer in the requested format. NULL on failure. */
struct grid *grid_create(struct request *request, const struct metric *metric);
struct renderer *grid_renderer(const struct grid *grid);
void grid_destroy(struct grid *grid);

static inline void cleanup_grid(struct grid **grid)
{
    grid_destroy(*grid);
}

/* Draws the matrix as shades, with blocks of ranks as cells if need be. */
int map_print(struct request *request, const struct metric *metric);
