#include "sql/read/node_rows.h"

#include <string.h>

#define POINTER_TYPE "node_rows"

static struct value *add_row(struct node_rows *rows)
{
    rows->values.count += rows->width;
    array_reserve(&rows->values, rows->values.count);
    return node_rows_at(rows, rows->count++);
}

static void keep_bytes(struct node_rows *rows, struct value *value, const void *bytes, int size)
{
    value->size = size;
    value->offset = bytes_add(&rows->bytes, bytes, (size_t)size);
    bytes_add_text(&rows->bytes, "");
}

static void take_value(struct node_rows *rows, struct value *to, sqlite3_value *from)
{
    *to = (struct value){.type = sqlite3_value_type(from)};
    if (to->type == SQLITE_INTEGER) {
        to->integer = sqlite3_value_int64(from);
    } else if (to->type == SQLITE_FLOAT) {
        to->real = sqlite3_value_double(from);
    } else if (to->type != SQLITE_NULL) {
        const void *bytes = sqlite3_value_blob(from);
        keep_bytes(rows, to, bytes, sqlite3_value_bytes(from));
    }
}

static void hold(sqlite3_context *context, int count, sqlite3_value **values)
{
    (void)context;
    struct node_rows *rows = sqlite3_value_pointer(values[0], POINTER_TYPE);
    if (!rows)
        return;
    rows->width = (size_t)count - 1;
    struct value *row = add_row(rows);
    for (size_t i = 0; i < rows->width; i++)
        take_value(rows, &row[i], values[1 + i]);
}

/* A function's arguments cost much less than the columns of a result. */
char *node_rows_sql(const char *columns, const char *query)
{
    return must_format("SELECT count(hold(:rows, %s)) FROM (%s)", columns, query);
}

int node_rows_set_up(sqlite3 *db, struct error *error)
{
    int result = sqlite3_create_function(db, "hold", -1, SQLITE_UTF8 | SQLITE_DIRECTONLY, NULL,
                                         hold, NULL, NULL);
    return result == SQLITE_OK ? 0 : db_error(db, error);
}

int node_rows_read(struct node_rows *rows, sqlite3_stmt *query)
{
    rows->count = rows->values.count = rows->bytes.count = 0;
    sqlite3_bind_pointer(query, sqlite3_bind_parameter_index(query, ":rows"), rows, POINTER_TYPE,
                         NULL);
    return sqlite3_step(query) == SQLITE_ROW && sqlite3_reset(query) == SQLITE_OK ? 0 : -1;
}

void node_rows_append(struct node_rows *rows, const struct node_rows *from, size_t row)
{
    rows->width = from->width;
    const struct value *old = node_rows_at(from, row);
    struct value *new = add_row(rows);
    for (size_t i = 0; i < rows->width; i++) {
        new[i] = old[i];
        if (value_has_bytes(&old[i]))
            keep_bytes(rows, &new[i], node_rows_bytes(from, &old[i]), old[i].size);
    }
}

int node_rows_insert(const struct node_rows *rows, size_t row, sqlite3_stmt *insert)
{
    const struct value *value = node_rows_at(rows, row);
    for (int place = 1; place <= (int)rows->width; place++, value++) {
        if (value->type == SQLITE_INTEGER)
            sqlite3_bind_int64(insert, place, value->integer);
        else if (value->type == SQLITE_FLOAT)
            sqlite3_bind_double(insert, place, value->real);
        else if (value->type == SQLITE_TEXT)
            sqlite3_bind_text(insert, place, node_rows_bytes(rows, value), value->size,
                              SQLITE_STATIC);
        else if (value->type == SQLITE_BLOB)
            sqlite3_bind_blob(insert, place, node_rows_bytes(rows, value), value->size,
                              SQLITE_STATIC);
        else
            sqlite3_bind_null(insert, place);
    }
    sqlite3_step(insert);
    return sqlite3_reset(insert) == SQLITE_OK ? 0 : -1;
}

void node_rows_clear(struct node_rows *rows)
{
    free(rows->values.items);
    free(rows->bytes.items);
    *rows = (struct node_rows){0};
}
