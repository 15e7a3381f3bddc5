/* A query's rows, held in memory until all of a node's have been read. All zeros is empty. */
#pragma once

#include <string.h>

#include "sql/db.h"
#include "support/bytes.h"

struct value {
    int type; /* SQLITE_INTEGER and so on */
    int size; /* of a text or a blob */
    union {
        int64_t integer;
        double real;
        size_t offset; /* in `bytes` */
    };
};

struct node_rows {
    size_t width, count;
    ARRAY(struct value) values;
    struct bytes bytes;
};

/* A query for node_rows_read, which the caller frees; and what its connection needs. */
char *node_rows_sql(const char *columns, const char *query);
int node_rows_set_up(sqlite3 *db, struct error *error);

/* Replaces the rows with the query's. Its connection has the reason for a failure. */
int node_rows_read(struct node_rows *rows, sqlite3_stmt *query);

/* Adds a copy of another's row. */
void node_rows_append(struct node_rows *rows, const struct node_rows *from, size_t row);

/* Runs `insert` for one row. */
int node_rows_insert(const struct node_rows *rows, size_t row, sqlite3_stmt *insert);

void node_rows_clear(struct node_rows *rows);

static inline struct value *node_rows_at(const struct node_rows *rows, size_t row)
{
    return &rows->values.items[row * rows->width];
}

static inline bool value_has_bytes(const struct value *value)
{
    return value->type == SQLITE_TEXT || value->type == SQLITE_BLOB;
}

/* They end with a NUL, which `size` does not count. */
static inline const char *node_rows_bytes(const struct node_rows *rows, const struct value *value)
{
    return rows->bytes.items + value->offset;
}

static inline bool value_is_same(const struct node_rows *a_rows, const struct value *a,
                                 const struct node_rows *b_rows, const struct value *b)
{
    if (a->type != b->type || a->size != b->size)
        return false;
    return value_has_bytes(a) ? memcmp(node_rows_bytes(a_rows, a), node_rows_bytes(b_rows, b),
                                       (size_t)a->size) == 0
                              : a->integer == b->integer;
}

/* Of an integer or a real. */
static inline double value_number(const struct value *value)
{
    return value->type == SQLITE_INTEGER ? (double)value->integer : value->real;
}
