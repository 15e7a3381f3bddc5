/* A table in memory, column by column. A column whose values are all the same takes no room, which
 * many are in a table of ranks. Every value is a double: NAN for NULL, and for text, its number. */
#pragma once

#include <math.h>

#include "sql/read/node_rows.h"
#include "support/texts.h"

struct sheet_heading {
    const char *name;
    int type; /* SQLITE_INTEGER, SQLITE_FLOAT or SQLITE_TEXT */
};

struct sheet_column {
    double common; /* of all rows, unless there are `values` */
    double *values;
    uint32_t *order; /* the rows by their value, once SQL has looked up many */
    unsigned lookups;
};

struct sheet {
    const struct sheet_heading *headings;
    size_t width, count, capacity;
    struct sheet_column *columns;
    struct texts texts;
    struct map numbers; /* of the texts, by their hash */
};

struct sheet sheet_start(const struct sheet_heading *headings, size_t width);

/* Adds one row; or all of `rows`, which have only the first columns. */
void sheet_add(struct sheet *sheet, const double *values);
void sheet_add_rows(struct sheet *sheet, const struct node_rows *rows);

/* For sheet_set: the first value of a column that is not its common one. */
void sheet_set_apart(struct sheet *sheet, size_t row, size_t column, double value);

/* Fills in a column that sheet_add_rows has left out. It must be done row by row from the first. */
static inline void sheet_set(struct sheet *sheet, size_t row, size_t column, double value)
{
    struct sheet_column *own = &sheet->columns[column];
    if (own->values)
        own->values[row] = value;
    else if (value != own->common && !(isnan(value) && isnan(own->common)))
        sheet_set_apart(sheet, row, column, value);
}

/* The number of a text, or NAN if no row has it. */
double sheet_find_text(const struct sheet *sheet, const char *text);

/* The same, but adds the text if need be. */
double sheet_add_text(struct sheet *sheet, const char *text);

/* Lets SQL read the sheet as the table `name`. It must outlive the connection's statements. */
int sheet_attach(struct sheet *sheet, sqlite3 *db, const char *name, struct error *error);

/* Removes all rows; or everything. */
void sheet_empty(struct sheet *sheet);
void sheet_clear(struct sheet *sheet);

static inline double sheet_get(const struct sheet *sheet, size_t row, size_t column)
{
    const struct sheet_column *own = &sheet->columns[column];
    return own->values ? own->values[row] : own->common;
}
