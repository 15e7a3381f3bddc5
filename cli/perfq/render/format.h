/* What the renderer and its three formats share. */
#pragma once

#include "cli/perfq/render/cell.h"
#include "cli/perfq/render/json.h"
#include "cli/perfq/render/rendering.h"
#include "support/alloc.h"
#include "support/cleanup.h"
#include "support/texts.h"

struct renderer {
    struct rendering rendering;
    ARRAY(struct column) columns; /* those shown */
    ARRAY(size_t) sources;        /* the place of each among the rendering's */
    struct cell *cells;           /* the row in hand, for the columns shown */
    int64_t rows, rows_left_out;
    struct texts kept; /* a table's cells, row by row; JSON's keys */
};

struct format_methods {
    void (*begin)(struct renderer *renderer);
    void (*row)(struct renderer *renderer);
    void (*end)(struct renderer *renderer, json_t *beside);
};

extern const struct format_methods table_format, csv_format, json_format;

/* The width of the table with nothing cut. */
size_t table_full_width(const struct renderer *renderer);
