/* What a report says about its columns. The renderer does the rest. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

#include "support/error.h"

enum column_type {
    COLUMN_TEXT,
    COLUMN_ID,       /* a rank or a pid: not a quantity */
    COLUMN_COUNT,    /* 1,234 */
    COLUMN_MEASURE,  /* a counter's value, or a ratio of any size: 1,234 or 0.01234 */
    COLUMN_BYTES,    /* 1.21 KiB */
    COLUMN_SECONDS,  /* 0.910, with the unit in the heading */
    COLUMN_HOURS,    /* 0.910 or 1,234, likewise */
    COLUMN_SPREAD,   /* ± 0.336, in seconds */
    COLUMN_DURATION, /* 12.3 µs */
    COLUMN_PERCENT,
    COLUMN_FLAG,   /* from 1 or 0 */
    COLUMN_MARK,   /* the same; a table has ~ for 1, and explains that it marks estimates */
    COLUMN_BAR,    /* a share from 0 to 1, drawn */
    COLUMN_MOMENT, /* seconds since 1970, shown as a date */
    COLUMN_ANY,    /* from a user's query */
};

/* Where a column is shown when --columns does not say. */
enum {
    IN_TABLE = 1 << 0,
    IN_DATA = 1 << 1, /* CSV and JSON */
    IN_ALL = IN_TABLE | IN_DATA,
    SPARE = 1 << 2,    /* a narrow table drops these first, from the right */
    IF_ANY = 1 << 3,   /* a table has it only if some row has a value */
    SECTIONS = 1 << 4, /* a table has an empty line where it changes */
    INDENTED = 1 << 5, /* text whose margin shows a tree, and survives cutting */
};

struct column {
    const char *name; /* in the query, in CSV and JSON, and for --sort and --columns */
    const char *heading;
    enum column_type type;
    unsigned flags;
};

/* The last column of each report whose times throttling can touch. */
/* clang-format off */
#define ESTIMATED_COLUMN {"estimated", "", COLUMN_MARK, IN_ALL | IF_ANY}
/* clang-format on */

struct columns {
    const struct column *items;
    size_t count;
};

#define COLUMNS(array)       \
    {                        \
        array, LENGTH(array) \
    }

/* The column's place, or -1 with a suggestion. */
int columns_find(struct columns columns, const char *name, struct error *error);

struct sort {
    int column;
    bool downwards;
};

/* Reads COLUMN, COLUMN:asc or COLUMN:desc. By default quantities sort from the largest down, and
 * names and ids upwards. */
int columns_read_sort(struct columns columns, const char *text, struct sort *sort,
                      struct error *error);
