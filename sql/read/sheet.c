#include "sql/read/sheet.h"

#include <math.h>
#include <string.h>

#define FIRST_CAPACITY 16

struct sheet sheet_start(const struct sheet_heading *headings, size_t width)
{
    return (struct sheet){
        .headings = headings,
        .width = width,
        .columns = must_calloc(width, sizeof(struct sheet_column)),
    };
}

/* Leaves `key` at the text's own, or at a free one. */
static double find_text(const struct sheet *sheet, const char *text, uint64_t *key)
{
    const void *number;
    for (*key = hash_text(HASH_START, text); (number = map_get(&sheet->numbers, *key)); ++*key) {
        if (strcmp(sheet->texts.items[map_int_of(number)], text) == 0)
            return map_int_of(number);
    }
    return NAN;
}

double sheet_find_text(const struct sheet *sheet, const char *text)
{
    uint64_t key;
    return find_text(sheet, text, &key);
}

double sheet_add_text(struct sheet *sheet, const char *text)
{
    uint64_t key;
    double number = find_text(sheet, text, &key);
    if (!isnan(number))
        return number;
    must_put(&sheet->numbers, key, map_value_of((int)sheet->texts.count));
    texts_add(&sheet->texts, "%s", text);
    return (double)(sheet->texts.count - 1);
}

/* Not by must_reserve, which would touch the room that is not used yet. */
static void make_room(struct sheet *sheet, size_t more)
{
    if (sheet->count + more <= sheet->capacity)
        return;
    sheet->capacity = sheet->capacity ? sheet->capacity : FIRST_CAPACITY;
    while (sheet->capacity < sheet->count + more)
        sheet->capacity *= 2;
    for (struct sheet_column *own = sheet->columns; own < sheet->columns + sheet->width; own++) {
        if (own->values)
            own->values = must_resize(own->values, sheet->capacity * sizeof *own->values);
    }
}

void sheet_set_apart(struct sheet *sheet, size_t row, size_t column, double value)
{
    struct sheet_column *own = &sheet->columns[column];
    if (row == 0) {
        own->common = value;
        return;
    }
    own->values = must_resize(NULL, sheet->capacity * sizeof *own->values);
    for (size_t i = 0; i < row; i++)
        own->values[i] = own->common;
    own->values[row] = value;
}

void sheet_add(struct sheet *sheet, const double *values)
{
    make_room(sheet, 1);
    for (size_t column = 0; column < sheet->width; column++)
        sheet_set(sheet, sheet->count, column, values[column]);
    sheet->count++;
}

static void add_texts(struct sheet *sheet, size_t column, const struct node_rows *rows)
{
    const struct value *last = NULL;
    double number = NAN;
    for (size_t row = 0; row < rows->count; row++) {
        const struct value *value = &node_rows_at(rows, row)[column];
        if (!last || !value_is_same(rows, last, rows, value))
            number =
                value_has_bytes(value) ? sheet_add_text(sheet, node_rows_bytes(rows, value)) : NAN;
        last = value;
        sheet_set(sheet, sheet->count + row, column, number);
    }
}

static void add_numbers(struct sheet *sheet, size_t column, const struct node_rows *rows)
{
    for (size_t row = 0; row < rows->count; row++) {
        const struct value *value = &node_rows_at(rows, row)[column];
        bool is_number = value->type == SQLITE_INTEGER || value->type == SQLITE_FLOAT;
        sheet_set(sheet, sheet->count + row, column, is_number ? value_number(value) : NAN);
    }
}

void sheet_add_rows(struct sheet *sheet, const struct node_rows *rows)
{
    make_room(sheet, rows->count);
    for (size_t column = 0; column < rows->width; column++) {
        if (sheet->headings[column].type == SQLITE_TEXT)
            add_texts(sheet, column, rows);
        else
            add_numbers(sheet, column, rows);
    }
    sheet->count += rows->count;
}

void sheet_empty(struct sheet *sheet)
{
    for (struct sheet_column *own = sheet->columns; own < sheet->columns + sheet->width; own++) {
        free(own->values);
        free(own->order);
        *own = (struct sheet_column){0};
    }
    texts_clear(&sheet->texts);
    map_clear(&sheet->numbers);
    sheet->count = sheet->capacity = 0;
}

void sheet_clear(struct sheet *sheet)
{
    sheet_empty(sheet);
    free(sheet->columns);
    *sheet = (struct sheet){0};
}
