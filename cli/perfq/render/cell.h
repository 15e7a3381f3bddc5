/* One value of a report, and its spelling for programs and for people. */
#pragma once

#include <sqlite3.h>
#include <stdint.h>
#include <stdlib.h>

#include "cli/perfq/render/column.h"
#include "sql/wide.h"
#include "support/alloc.h"

struct cell {
    enum {
        CELL_MISSING,
        CELL_INTEGER,
        CELL_WIDE,
        CELL_DIGITS, /* a wide sum from SQL, as `text` */
        CELL_REAL,
        CELL_TEXT
    } kind;
    union {
        int64_t integer;
        const wide_int *wide;
        double real;
        const char *text;
    };
};

/* Room for a spelt number. */
struct spelling {
    char text[96];
};

static inline struct cell cell_missing(void)
{
    return (struct cell){.kind = CELL_MISSING};
}

static inline struct cell cell_integer(int64_t integer)
{
    return (struct cell){.kind = CELL_INTEGER, .integer = integer};
}

static inline struct cell cell_real(double real)
{
    return (struct cell){.kind = CELL_REAL, .real = real};
}

/* Missing unless it is finite. */
static inline struct cell cell_measured(double real)
{
    return __builtin_isfinite(real) ? cell_real(real) : cell_missing();
}

/* The number must outlive the cell. */
static inline struct cell cell_wide(const wide_int *wide)
{
    return *wide == (int64_t)*wide ? cell_integer((int64_t)*wide)
                                   : (struct cell){.kind = CELL_WIDE, .wide = wide};
}

/* Missing for NULL. */
static inline struct cell cell_text(const char *text)
{
    return text ? (struct cell){.kind = CELL_TEXT, .text = text} : cell_missing();
}

/* Its text lasts until the statement's next step. An infinity is missing. */
struct cell cell_from_row(sqlite3_stmt *row, int column);

/* So that cell_from_row gives it back. */
void cell_bind(struct cell cell, sqlite3_stmt *statement, int place);

/* A cell that owns what it points to, until cell_free. */
static inline struct cell cell_copy(struct cell cell)
{
    if (cell.kind == CELL_TEXT || cell.kind == CELL_DIGITS)
        cell.text = must_strdup(cell.text);
    else if (cell.kind == CELL_WIDE)
        cell.wide = must_copy(cell.wide, sizeof *cell.wide);
    return cell;
}

static inline void cell_free(struct cell copy)
{
    if (copy.kind == CELL_TEXT || copy.kind == CELL_DIGITS)
        free((void *)copy.text);
    else if (copy.kind == CELL_WIDE)
        free((void *)copy.wide);
}

/* NAN for text, and for a missing value. */
double cell_number(struct cell cell);

/* Negative if `a` goes first. A missing value goes last either way. */
int cell_compare(struct cell a, struct cell b, bool downwards);

/* For CSV and JSON: exact, with no unit. NULL for a missing value. */
const char *cell_for_programs(struct cell cell, enum column_type type, struct spelling *room);

/* For tables and sentences: rounded, with a unit. Text comes back as it is. */
const char *cell_for_people(struct cell cell, enum column_type type, struct spelling *room);

/* cell_for_people, in room that lasts to the end of the enclosing block. */
#define SPELL(cell, type) cell_for_people(cell, type, &(struct spelling){{0}})

/* What follows a noun for this many. */
static inline const char *plural(int64_t count)
{
    return count == 1 ? "" : "s";
}
