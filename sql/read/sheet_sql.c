/* A sheet as a virtual table. It compares columns with values itself, many times faster than SQL
 * would, and sorts a column that is looked up again and again. */
#include <math.h>
#include <string.h>

#include "sql/read/sheet.h"
#include "sql/read/vtab.h"

#define MOST_TESTS 8
#define SCANS_BEFORE_SORT 32

struct table {
    sqlite3_vtab base;
    struct sheet *sheet;
};

struct test {
    size_t column;
    int operation;
    double value;
};

struct cursor {
    struct vtab_cursor range;
    struct sheet *sheet;
    struct test tests[MOST_TESTS];
    size_t test_count;
    const uint32_t *order; /* NULL if the rows go as they stand */
    size_t row;
};

static int connect_table(sqlite3 *db, void *context, int count, const char *const *arguments,
                         sqlite3_vtab **table, char **error)
{
    (void)count, (void)arguments, (void)error;
    static const char *const types[] = {
        [SQLITE_INTEGER] = "INTEGER", [SQLITE_FLOAT] = "REAL", [SQLITE_TEXT] = "TEXT"};
    struct sheet *sheet = context;
    AUTO_TEXTS struct texts columns = {0};
    for (size_t i = 0; i < sheet->width; i++)
        texts_add(&columns, "[%s] %s", sheet->headings[i].name, types[sheet->headings[i].type]);
    AUTO_FREE char *list = texts_join(&columns, ",", SIZE_MAX);
    int result = vtab_connect(db, list, sizeof(struct table), table);
    if (result == SQLITE_OK)
        ((struct table *)*table)->sheet = sheet;
    return result;
}

static bool can_test(const struct sheet *sheet, sqlite3_index_info *info, int which)
{
    const struct sqlite3_index_constraint *asked = &info->aConstraint[which];
    if (!asked->usable || asked->iColumn < 0)
        return false;
    bool is_text = sheet->headings[asked->iColumn].type == SQLITE_TEXT;
    switch (asked->op) {
    case SQLITE_INDEX_CONSTRAINT_EQ:
        return !is_text || sqlite3_stricmp(sqlite3_vtab_collation(info, which), "BINARY") == 0;
    case SQLITE_INDEX_CONSTRAINT_GT:
    case SQLITE_INDEX_CONSTRAINT_GE:
    case SQLITE_INDEX_CONSTRAINT_LT:
    case SQLITE_INDEX_CONSTRAINT_LE:
        return !is_text;
    default:
        return asked->op == SQLITE_INDEX_CONSTRAINT_ISNOTNULL;
    }
}

/* The plan is a text with two letters for each test: its column and its operation. A plan is made
 * before the sheet has its rows, so it takes them to be many. */
static int plan(sqlite3_vtab *table, sqlite3_index_info *info)
{
    const struct sheet *sheet = ((struct table *)table)->sheet;
    char text[2 * MOST_TESTS + 1] = "", *end = text;
    double rows = 1e5;
    for (int i = 0, tests = 0; i < info->nConstraint && tests < MOST_TESTS; i++) {
        if (!can_test(sheet, info, i))
            continue;
        const struct sqlite3_index_constraint *asked = &info->aConstraint[i];
        *end++ = (char)(1 + asked->iColumn);
        *end++ = (char)asked->op;
        info->aConstraintUsage[i].argvIndex = ++tests;
        /* SQL checks the others again, by its own rules for values of another type. */
        info->aConstraintUsage[i].omit = asked->op == SQLITE_INDEX_CONSTRAINT_ISNOTNULL;
        rows = asked->op == SQLITE_INDEX_CONSTRAINT_EQ ? fmin(rows, 10) : 0.9 * rows;
    }
    info->idxStr = sqlite3_mprintf("%s", text);
    info->needToFreeIdxStr = true;
    info->estimatedCost = rows;
    info->estimatedRows = (sqlite3_int64)rows;
    return info->idxStr ? SQLITE_OK : SQLITE_NOMEM;
}

static int open_cursor(sqlite3_vtab *table, sqlite3_vtab_cursor **cursor)
{
    struct cursor fresh = {.sheet = ((struct table *)table)->sheet};
    *cursor = must_copy(&fresh, sizeof fresh);
    return SQLITE_OK;
}

static bool holds(const struct test *test, double value)
{
    switch (test->operation) {
    case SQLITE_INDEX_CONSTRAINT_EQ:
        return value == test->value;
    case SQLITE_INDEX_CONSTRAINT_GT:
        return value > test->value;
    case SQLITE_INDEX_CONSTRAINT_LT:
        return value < test->value;
    case SQLITE_INDEX_CONSTRAINT_LE:
        return value <= test->value;
    default:
        return value >= test->value;
    }
}

static bool passes(const struct cursor *cursor)
{
    for (size_t i = 0; i < cursor->test_count; i++) {
        const struct test *test = &cursor->tests[i];
        if (!holds(test, sheet_get(cursor->sheet, cursor->row, test->column)))
            return false;
    }
    return true;
}

static int settle(struct cursor *cursor)
{
    for (; cursor->range.at < cursor->range.end; cursor->range.at++) {
        cursor->row = cursor->order ? cursor->order[cursor->range.at] : cursor->range.at;
        if (passes(cursor))
            break;
    }
    return SQLITE_OK;
}

/* NULL comes last. */
static int compare_rows(const void *left, const void *right, void *values)
{
    uint32_t a = *(const uint32_t *)left, b = *(const uint32_t *)right;
    double x = ((const double *)values)[a], y = ((const double *)values)[b];
    int order = isnan(x) || isnan(y) ? !!isnan(x) - !!isnan(y) : (x > y) - (x < y);
    return order ? order : (a > b) - (a < b);
}

static size_t count_below(const struct sheet_column *column, size_t count, double bound)
{
    size_t low = 0;
    for (size_t high = count; low < high;) {
        size_t middle = (low + high) / 2;
        if (column->values[column->order[middle]] < bound)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static void narrow(struct cursor *cursor, const struct test *test)
{
    size_t count = cursor->sheet->count;
    struct sheet_column *column = &cursor->sheet->columns[test->column];
    if (!column->values || (!column->order && column->lookups++ < SCANS_BEFORE_SORT))
        return;
    if (!column->order) {
        column->order = must_calloc(count, sizeof *column->order);
        for (uint32_t row = 0; row < count; row++)
            column->order[row] = row;
        qsort_r(column->order, count, sizeof *column->order, compare_rows, column->values);
    }
    size_t at = count_below(column, count, test->value);
    size_t end = count_below(column, count, nextafter(test->value, INFINITY));
    if (isfinite(test->value) && end - at < cursor->range.end - cursor->range.at) {
        cursor->order = column->order;
        cursor->range.at = at;
        cursor->range.end = end;
    }
}

/* False if the test is left to SQL. */
static bool set_value(const struct sheet *sheet, struct test *test, sqlite3_value *value)
{
    int type = sqlite3_value_type(value);
    if (test->operation == SQLITE_INDEX_CONSTRAINT_ISNOTNULL) {
        test->value = -INFINITY;
    } else if (type == SQLITE_NULL) {
        test->value = NAN;
    } else if (sheet->headings[test->column].type == SQLITE_TEXT) {
        if (type != SQLITE_TEXT)
            return false;
        test->value = sheet_find_text(sheet, (const char *)sqlite3_value_text(value));
    } else {
        test->value = sqlite3_value_double(value);
        return type == SQLITE_FLOAT || (type == SQLITE_INTEGER && fabs(test->value) < 0x1p53);
    }
    return true;
}

static int filter(sqlite3_vtab_cursor *base, int number, const char *text, int count,
                  sqlite3_value **values)
{
    (void)number;
    struct cursor *cursor = (struct cursor *)base;
    cursor->test_count = cursor->range.at = 0;
    cursor->range.end = cursor->sheet->count;
    cursor->order = NULL;
    for (int i = 0; i < count; i++, text += 2) {
        struct test test = {.column = (size_t)text[0] - 1, .operation = text[1]};
        if (!set_value(cursor->sheet, &test, values[i]))
            continue;
        cursor->tests[cursor->test_count++] = test;
        if (isnan(test.value))
            cursor->range.end = cursor->range.at;
        else if (test.operation == SQLITE_INDEX_CONSTRAINT_EQ)
            narrow(cursor, &test);
    }
    return settle(cursor);
}

static int advance(sqlite3_vtab_cursor *base)
{
    struct cursor *cursor = (struct cursor *)base;
    cursor->range.at++;
    return settle(cursor);
}

static int yield_column(sqlite3_vtab_cursor *base, sqlite3_context *context, int column)
{
    const struct cursor *cursor = (struct cursor *)base;
    double value = sheet_get(cursor->sheet, cursor->row, (size_t)column);
    int type = cursor->sheet->headings[column].type;
    if (isnan(value))
        return SQLITE_OK;
    if (type == SQLITE_TEXT)
        sqlite3_result_text(context, cursor->sheet->texts.items[(size_t)value], -1, SQLITE_STATIC);
    else if (type == SQLITE_INTEGER && fabs(value) < 0x1p63 && (double)(int64_t)value == value)
        sqlite3_result_int64(context, (int64_t)value);
    else
        sqlite3_result_double(context, value);
    return SQLITE_OK;
}

static int yield_row_id(sqlite3_vtab_cursor *base, sqlite3_int64 *id)
{
    *id = (sqlite3_int64)((struct cursor *)base)->row;
    return SQLITE_OK;
}

int sheet_attach(struct sheet *sheet, sqlite3 *db, const char *name, struct error *error)
{
    static const sqlite3_module module = {
        .xConnect = connect_table,
        .xDisconnect = vtab_disconnect,
        .xBestIndex = plan,
        .xOpen = open_cursor,
        .xClose = vtab_close,
        .xFilter = filter,
        .xNext = advance,
        .xEof = vtab_is_at_end,
        .xColumn = yield_column,
        .xRowid = yield_row_id,
    };
    return sqlite3_create_module(db, name, &module, sheet) == SQLITE_OK ? 0 : db_error(db, error);
}
