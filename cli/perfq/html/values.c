#include "cli/perfq/html/values.h"

#include <string.h>

#include "cli/perfq/render/width.h"

#define LONGEST_NAME 400 /* C++ templates run to kilobytes */

static int count_bytes(const char *bytes, size_t size, void *total)
{
    /* The page spells each of these as an escape of six. */
    for (const char *at = bytes; (at = memchr(at, '<', size - (size_t)(at - bytes))); at++)
        *(size_t *)total += 5;
    *(size_t *)total += size;
    return 0;
}

size_t value_size(const json_t *value)
{
    size_t total = 0;
    json_dump_callback(value, count_bytes, &total, VALUES_FLAGS);
    return total;
}

json_t *value_of_text(const char *text)
{
    if (!text)
        return json_null();
    AUTO_FREE char *printable = utf8_printable(text);
    AUTO_FREE char *shown = utf8_shorten(printable, LONGEST_NAME);
    return json_string(shown);
}

json_t *value_of_prose(const char *text)
{
    AUTO_FREE char *printable = text ? utf8_printable(text) : NULL;
    return printable ? json_string(printable) : json_null();
}

json_t *value_of_texts(const struct texts *texts)
{
    json_t *list = json_array();
    for (size_t i = 0; i < texts->count; i++)
        json_array_append_new(list, value_of_prose(texts->items[i]));
    return list;
}

json_t *value_of_column(sqlite3_stmt *row, int column)
{
    struct cell cell = cell_from_row(row, column);
    switch (cell.kind) {
    case CELL_INTEGER:
        return json_integer(cell.integer);
    case CELL_DIGITS:
    case CELL_REAL:
        return json_real(cell_number(cell));
    case CELL_TEXT:
        return value_of_text(cell.text);
    default:
        return json_null();
    }
}

json_t *value_missing(const char *reason, const char *remedy)
{
    return json_pack("{s:o, s:s?}", "missing", value_of_prose(reason), "remedy", remedy);
}

static json_t *value_of_row(sqlite3_stmt *row)
{
    json_t *values = json_array();
    for (int i = 0; i < sqlite3_column_count(row); i++)
        json_array_append_new(values, value_of_column(row, i));
    return values;
}

json_t *value_of_query(struct request *request, const char *sql, size_t room)
{
    AUTO_STATEMENT sqlite3_stmt *row = request_query(request, sql);
    if (!row)
        return NULL;
    json_auto_t *columns = json_array(), *rows = json_array();
    for (int i = 0; i < sqlite3_column_count(row); i++)
        json_array_append_new(columns, json_string(sqlite3_column_name(row, i)));
    json_int_t left_out = 0;
    int result;
    for (size_t used = 0; (result = sqlite3_step(row)) == SQLITE_ROW;) {
        if (used >= room) {
            left_out++;
            continue;
        }
        json_t *values = value_of_row(row);
        used += value_size(values) + 1;
        json_array_append_new(rows, values);
    }
    if (result != SQLITE_DONE) {
        request_query_failed(request, row);
        return NULL;
    }
    return json_pack("{s:O, s:O, s:I}", "columns", columns, "rows", rows, "left_out", left_out);
}
