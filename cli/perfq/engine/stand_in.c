#include "cli/perfq/engine/stand_in.h"

#include <string.h>
#include <sys/param.h>

#include "sql/blank.h"
#include "sql/read/node.h"
#include "sql/read/vtab.h"

#define LONGEST_KEY 3
#define ROWS_PER_KEY_PART 10 /* a guess for the planner, as SQLite's own */
#define ABSENT (-1)

/* What the tables of one connection share. */
struct disk {
    struct pulled *pulled;
    int64_t file;
};

/* A virtual table for each table of the file. */
struct table {
    sqlite3_vtab base;
    const struct disk *disk;
    int kept; /* its place in kept_tables, or ABSENT */
    const char *types;
    char *declaration;
    ARRAY(int) places;    /* of each column among the engine's, or ABSENT */
    int key[LONGEST_KEY]; /* the columns of integers by which its rows are ordered, then ABSENT */
    int64_t file;         /* whose rows it has */
    struct pulled_rows rows;
};

static int table_connect(sqlite3 *db, void *context, int count, const char *const *words,
                         sqlite3_vtab **made, char **message)
{
    (void)count, (void)words, (void)message;
    struct table *table = context;
    *made = &table->base;
    return sqlite3_declare_vtab(db, table->declaration);
}

static int table_disconnect(sqlite3_vtab *table)
{
    (void)table;
    return SQLITE_OK;
}

static void table_destroy(void *context)
{
    struct table *table = context;
    pulled_rows_clear(&table->rows);
    free(table->places.items);
    free(table->declaration);
    free(table);
}

static int equality_on(const sqlite3_index_info *plan, int column)
{
    for (int i = 0; column != ABSENT && i < plan->nConstraint; i++) {
        const struct sqlite3_index_constraint *each = &plan->aConstraint[i];
        if (each->usable && each->iColumn == column && each->op == SQLITE_INDEX_CONSTRAINT_EQ)
            return i;
    }
    return ABSENT;
}

static int table_plan(sqlite3_vtab *base, sqlite3_index_info *plan)
{
    const struct table *table = (struct table *)base;
    int64_t rows =
        table->kept == ABSENT ? 0 : pulled_usual_rows(table->disk->pulled, (size_t)table->kept);
    int parts = 0;
    for (int i; parts < LONGEST_KEY && (i = equality_on(plan, table->key[parts])) != ABSENT;) {
        plan->aConstraintUsage[i].argvIndex = ++parts;
        rows = parts < LONGEST_KEY && table->key[parts] != ABSENT ? rows / ROWS_PER_KEY_PART : 0;
    }
    plan->estimatedRows = rows + 1 + (parts == 0);
    plan->estimatedCost = (double)plan->estimatedRows;
    return SQLITE_OK;
}

static int cursor_open(sqlite3_vtab *table, sqlite3_vtab_cursor **made)
{
    (void)table;
    *made = must_calloc(1, sizeof(struct vtab_cursor));
    return SQLITE_OK;
}

/* The first row whose key starts with `wanted` or more; with `beyond`, with more. */
static size_t search(const struct table *table, const int64_t *wanted, int parts, bool beyond)
{
    size_t low = 0;
    for (size_t high = table->rows.rows.count; low < high;) {
        size_t middle = (low + high) / 2;
        int order = 0;
        for (int i = 0; i < parts && order == 0; i++) {
            int64_t own =
                table->rows.rows.items[middle][table->places.items[table->key[i]]].integer;
            order = (own > wanted[i]) - (own < wanted[i]);
        }
        if (order < 0 || (order == 0 && beyond))
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

/* SQLite checks each row again, so a value that is no integer finds none in error. */
static int cursor_filter(sqlite3_vtab_cursor *base, int number, const char *text, int parts,
                         sqlite3_value **values)
{
    (void)number, (void)text;
    struct vtab_cursor *cursor = (struct vtab_cursor *)base;
    struct table *table = (struct table *)base->pVtab;
    const struct disk *disk = table->disk;
    if (table->kept != ABSENT && table->file != disk->file &&
        pulled_read(disk->pulled, (size_t)table->kept, disk->file, &table->rows) < 0)
        return SQLITE_ERROR;
    table->file = disk->file;
    int64_t wanted[LONGEST_KEY];
    for (int i = 0; i < parts; i++)
        wanted[i] = sqlite3_value_int64(values[i]);
    cursor->at = search(table, wanted, parts, false);
    cursor->end = search(table, wanted, parts, true);
    return SQLITE_OK;
}

static int cursor_column(sqlite3_vtab_cursor *base, sqlite3_context *result, int column)
{
    const struct table *table = (struct table *)base->pVtab;
    int place = table->places.items[column];
    if (place == ABSENT)
        return SQLITE_OK;
    const struct wire_value *value =
        &table->rows.rows.items[((struct vtab_cursor *)base)->at][place];
    if (value->is_null)
        sqlite3_result_null(result);
    else if (wire_is_text(table->types[place]))
        sqlite3_result_text(result, value->text, (int)value->size, SQLITE_STATIC);
    else if (wire_is_real(table->types[place]))
        sqlite3_result_double(result, value->real);
    else
        sqlite3_result_int64(result, value->integer);
    return SQLITE_OK;
}

static const sqlite3_module module = {
    .xConnect = table_connect,
    .xBestIndex = table_plan,
    .xDisconnect = table_disconnect,
    .xOpen = cursor_open,
    .xClose = vtab_close,
    .xFilter = cursor_filter,
    .xNext = vtab_next,
    .xEof = vtab_is_at_end,
    .xColumn = cursor_column,
    .xRowid = vtab_row_id,
};

static int place_of(const struct table *table, const char *name)
{
    if (table->kept == ABSENT)
        return ABSENT;
    const struct kept_columns *columns = pulled_columns(table->disk->pulled, (size_t)table->kept);
    for (size_t i = 0; i < columns->count; i++) {
        if (strcmp(columns->names[i], name) == 0)
            return (int)i;
    }
    return ABSENT;
}

static int describe(struct table *table, sqlite3 *model, const char *name, struct error *error)
{
    AUTO_STATEMENT sqlite3_stmt *column =
        db_prepare(model, "SELECT name, type, pk FROM pragma_table_info(?)", error);
    if (!column)
        return -1;
    AUTO_TEXTS struct texts columns = {0};
    for (db_bind(column, "t", name); sqlite3_step(column) == SQLITE_ROW;) {
        int place = place_of(table, row_text(column, 0)), part = sqlite3_column_int(column, 2);
        if (place != ABSENT && part > 0 && part <= LONGEST_KEY &&
            strcmp(row_text(column, 1), "INTEGER") == 0)
            table->key[part - 1] = (int)columns.count;
        *array_push(&table->places) = place;
        texts_add(&columns, "[%s] %s", row_text(column, 0), row_text(column, 1));
    }
    AUTO_FREE char *list = texts_join(&columns, ", ", SIZE_MAX);
    table->declaration = must_format("CREATE TABLE x (%s)", list);
    return 0;
}

static int add_table(sqlite3 *db, const struct disk *disk, sqlite3 *model, const char *name,
                     struct error *error)
{
    struct table *table = must_calloc(1, sizeof *table);
    *table = (struct table){
        .disk = disk, .kept = ABSENT, .key = {ABSENT, ABSENT, ABSENT}, .file = ABSENT};
    for (size_t i = 0; i < KEPT_TABLES; i++) {
        if (strcmp(kept_tables[i].in_file, name) == 0) {
            table->kept = (int)i;
            table->types = pulled_columns(disk->pulled, i)->types;
        }
    }
    if (sqlite3_create_module_v2(db, name, &module, table, table_destroy) != SQLITE_OK)
        return db_error(db, error);
    return describe(table, model, name, error);
}

static void load_file(sqlite3_context *context, int count, sqlite3_value **values)
{
    (void)count;
    ((struct disk *)sqlite3_user_data(context))->file = sqlite3_value_int64(values[0]);
}

static int copy_schema(sqlite3 *db, const struct disk *disk, struct error *error)
{
    AUTO_DB sqlite3 *model = blank_open(error);
    if (!model)
        return -1;
    AUTO_STATEMENT sqlite3_stmt *row = db_prepare(
        model, "SELECT type = 'view', name, sql FROM sqlite_master WHERE type IN ('table', 'view')",
        error);
    while (row && sqlite3_step(row) == SQLITE_ROW) {
        if ((sqlite3_column_int(row, 0) ? db_run(db, row_text(row, 2), error)
                                        : add_table(db, disk, model, row_text(row, 1), error)) < 0)
            return -1;
    }
    return row ? 0 : -1;
}

sqlite3 *stand_in_open(struct pulled *pulled, struct error *error)
{
    AUTO_DB sqlite3 *db = db_open(":memory:", SQLITE_OPEN_READWRITE, error);
    if (!db)
        return NULL;
    struct disk *disk = must_copy(&(struct disk){pulled, ABSENT}, sizeof *disk);
    if (sqlite3_create_function_v2(db, "load_file", 1, SQLITE_UTF8, disk, load_file, NULL, NULL,
                                   free) != SQLITE_OK) {
        db_error(db, error);
        return NULL;
    }
    return copy_schema(db, disk, error) < 0 ? NULL : TAKE(db);
}

int stand_in_load(sqlite3 *db, int64_t file, struct error *error)
{
    for (sqlite3_stmt *each = NULL; (each = sqlite3_next_stmt(db, each));)
        sqlite3_reset(each);
    sqlite3_stmt *load = db_prepare_kept(db, "SELECT load_file(?)", error);
    return load ? db_step(load, NULL, error, "i", file) : -1;
}
