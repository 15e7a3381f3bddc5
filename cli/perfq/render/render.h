/* The one renderer: rows in; a table, CSV or JSON out. CSV and JSON are streamed. A table is
 * printed at the end, when its widths are known. */
#pragma once

#include <jansson.h>

#include "cli/perfq/render/cell.h"
#include "support/cleanup.h"

#define AUTO_RENDERER CLEANUP(cleanup_renderer)

enum format {
    FORMAT_TABLE,
    FORMAT_CSV,
    FORMAT_JSON,
};

struct rendering {
    enum format format;
    struct columns columns;  /* must outlive the renderer */
    const char *picked;      /* names with commas between, or NULL for the usual columns */
    int64_t limit;           /* on the rows printed */
    const char *way_to_more; /* what a table advises when it leaves rows out */
    const char *mark;        /* what it says of ~; NULL for throttled times */
    bool is_terse;           /* whether a table says nothing of what it cut or left out */
    bool sections;           /* whether the rows come in the order that SECTIONS assumes */
};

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

/* A JSON string for any bytes, or null for NULL. */
json_t *json_from_text(const char *text);

static inline void cleanup_renderer(struct renderer **renderer)
{
    renderer_destroy(*renderer);
}
