/* The one renderer: rows in; a table, CSV or JSON out. CSV and JSON are streamed. A table is
 * printed at the end, when its widths are known. */
#pragma once

#include "cli/perfq/render/cell.h"
#include "cli/perfq/render/json.h"
#include "cli/perfq/render/rendering.h"
#include "support/cleanup.h"

#define AUTO_RENDERER CLEANUP(cleanup_renderer)

struct renderer;

/* Prints nothing yet. NULL if a picked column does not exist. */
struct renderer *renderer_create(struct rendering rendering, struct error *error);
void renderer_destroy(struct renderer *renderer);

/* Takes a cell for each of the rendering's columns. False if further rows would be wasted. */
bool renderer_add(struct renderer *renderer, const struct cell *cells);

/* Whether the column at this place is printed. The cells of the others are not looked at. */
bool renderer_shows(const struct renderer *renderer, size_t column);

/* Counts rows that are not added, for a table's note of what it left out. */
void renderer_leave_out(struct renderer *renderer, int64_t rows);

/* Whether a table of the rows so far can be printed with nothing cut. */
bool renderer_fits(const struct renderer *renderer);

/* Prints what remains. In JSON, the members of `beside` follow `rows`; it may be NULL. */
void renderer_finish(struct renderer *renderer, json_t *beside);

static inline void cleanup_renderer(struct renderer **renderer)
{
    renderer_destroy(*renderer);
}
