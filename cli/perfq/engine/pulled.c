#include "cli/perfq/engine/pulled.h"

#include <inttypes.h>
#include <string.h>

#include "proto/arena.h"

#define MOST_RANGES 64 /* in a condition; more become one from the first to the last */

/* What an answer has in front of a table's own columns. */
enum {
    MARKS_FILE,
    MARKS_ORDINAL,
    MARKS
};

/* Rows of one file that came together. Sorting is left to us: the engine would do it in memory. */
struct stretch {
    int64_t file;
    const char *start;
    size_t rows;
};

struct table {
    struct kept_columns columns;
    int64_t rows; /* that were pushed */
    bool is_fetched;
    struct engine_answer answer;
    ARRAY(struct stretch) stretches; /* by file */
};

struct pulled {
    struct engine *engine;
    char *job, *of_upload; /* the second is a condition */
    char *of_ranks;        /* a further one for detail, or NULL */
    const char *of_side;
    struct table tables[KEPT_TABLES];
    bool has_failed;
    struct error error;
};

static int compare_stretches(const void *left, const void *right)
{
    const struct stretch *a = left, *b = right;
    if (a->file != b->file)
        return a->file < b->file ? -1 : 1;
    return (a->start > b->start) - (a->start < b->start);
}

static void find_stretches(struct table *table)
{
    struct wire_value row[ENGINE_MOST_COLUMNS];
    struct stretch *last = NULL;
    for (const char *at = table->answer.start, *next; at != table->answer.end; at = next) {
        next = engine_answer_row(&table->answer, at, row);
        if (!last || last->file != row[MARKS_FILE].integer)
            *(last = array_push(&table->stretches)) =
                (struct stretch){row[MARKS_FILE].integer, at, 0};
        last->rows++;
    }
    if (last)
        qsort(table->stretches.items, table->stretches.count, sizeof *last, compare_stretches);
}

static void forget(struct table *table)
{
    engine_answer_clear(&table->answer);
    table->stretches.count = 0;
    table->is_fetched = false;
}

struct counts {
    int64_t all, chosen;
};

static int take_counts(const struct wire_value *row, void *context, struct error *error)
{
    (void)error;
    *(struct counts *)context = (struct counts){row[0].integer, row[1].integer};
    return 0;
}

/* The counts show a shard that answers but has lost its rows, and an answer cut between two. */
static int fetch(struct pulled *pulled, size_t index, struct error *error)
{
    const struct kept_table *kept = &kept_tables[index];
    struct table *table = &pulled->tables[index];
    table->is_fetched = true;
    if (table->rows == 0)
        return 0;
    const char *of_ranks = kept->is_detail && pulled->of_ranks ? pulled->of_ranks : "";
    const char *of_side = strcmp(kept->name, "peers") == 0 ? pulled->of_side : "";
    AUTO_FREE char *names = kept_columns_text(&table->columns);
    AUTO_FREE char *types = must_format("ww%s", table->columns.types);
    AUTO_FREE char *all = must_format("FROM %s WHERE %s", kept->name, pulled->of_upload);
    AUTO_FREE char *count =
        must_format("SELECT count(), countIf(1 = 1%s%s) %s", of_ranks, of_side, all);
    AUTO_FREE char *sql =
        must_format("SELECT node_file, ordinal, %s %s%s%s", names, all, of_ranks, of_side);
    if (engine_fetch(pulled->engine, sql, types, &table->answer, error) < 0)
        return -1;
    struct counts counts = {table->answer.rows, table->answer.rows};
    if ((*of_ranks || *of_side || counts.all != table->rows) &&
        engine_select(pulled->engine, count, "ii", take_counts, &counts, error) < 0)
        return -1;
    if (counts.chosen != table->answer.rows)
        return engine_broke_off(pulled->engine, error);
    if (counts.all != table->rows)
        return error_set(error,
                         "the engine at %s has %" PRId64 " rows of job %s in %s, where %" PRId64
                         " were pushed; a shard may have lost them (see: perfq push --again)",
                         engine_url(pulled->engine), counts.all, pulled->job, kept->name,
                         table->rows);
    find_stretches(table);
    return 0;
}

struct pulled *pulled_create(struct engine *engine, const struct run *run,
                             const struct history_entry *entry, struct error *error)
{
    struct pulled *pulled = must_calloc(1, sizeof *pulled);
    AUTO_FREE char *user = wire_quote(run->user, '\'');
    pulled->engine = engine;
    pulled->job = must_strdup(run->job);
    pulled->of_upload = must_format("user = %s AND upload = %" PRIu64, user, entry->upload);
    pulled->of_side = "";
    int result = 0;
    for (size_t i = 0; i < KEPT_TABLES && result == 0; i++) {
        pulled->tables[i].rows = entry->rows[i];
        result = kept_columns_read(&pulled->tables[i].columns, engine, &kept_tables[i], error);
    }
    struct kept_columns *of_nodes = &pulled->tables[0].columns;
    of_nodes->types[of_nodes->count] = 't';
    of_nodes->names[of_nodes->count++] = "user";
    if (result == 0 && fetch(pulled, 0, error) == 0)
        return pulled;
    pulled_destroy(pulled);
    return NULL;
}

void pulled_destroy(struct pulled *pulled)
{
    if (!pulled)
        return;
    for (size_t i = 0; i < KEPT_TABLES; i++) {
        forget(&pulled->tables[i]);
        free(pulled->tables[i].stretches.items);
    }
    free(pulled->job);
    free(pulled->of_upload);
    free(pulled->of_ranks);
    free(pulled);
}

static char *condition_on(const struct rank_set *ranks)
{
    const struct rank_range *ranges = ranks->ranges.items;
    size_t count = ranks->ranges.count, step = count > MOST_RANGES ? count : 1;
    AUTO_TEXTS struct texts each = {0};
    for (size_t i = 0; i < count; i += step)
        texts_add(&each, "(rank >= %" PRId64 " AND rank <= %" PRId64 ")", ranges[i].first,
                  ranges[i + step - 1].last);
    AUTO_FREE char *any = texts_join(&each, " OR ", SIZE_MAX);
    return must_format(" AND (%s)", count > 0 ? any : "rank < 0");
}

void pulled_select(struct pulled *pulled, struct merge_scope scope)
{
    _Static_assert(PEER_SENT == 0 && PEER_RECEIVED == 1, "as in the conditions");
    free(pulled->of_ranks);
    pulled->of_ranks = scope.ranks ? condition_on(scope.ranks) : NULL;
    pulled->of_side = !scope.side                       ? ""
                      : strcmp(scope.side, "send") == 0 ? " AND way = 0"
                      : strcmp(scope.side, "recv") == 0 ? " AND way = 1"
                                                        : " AND way > 1";
    for (size_t i = 0; i < KEPT_TABLES; i++) {
        if (kept_tables[i].is_detail)
            forget(&pulled->tables[i]);
    }
}

const struct kept_columns *pulled_columns(const struct pulled *pulled, size_t table)
{
    return &pulled->tables[table].columns;
}

size_t pulled_file_count(const struct pulled *pulled)
{
    return pulled->tables[0].stretches.count;
}

int64_t pulled_file(const struct pulled *pulled, size_t index)
{
    return pulled->tables[0].stretches.items[index].file;
}

int64_t pulled_usual_rows(const struct pulled *pulled, size_t table)
{
    int64_t files = (int64_t)pulled_file_count(pulled);
    return files > 0 ? pulled->tables[table].rows / files : 0;
}

static size_t first_stretch(const struct table *table, int64_t file)
{
    size_t low = 0;
    for (size_t high = table->stretches.count; low < high;) {
        size_t middle = (low + high) / 2;
        if (table->stretches.items[middle].file < file)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

bool pulled_has_file(const struct pulled *pulled, int64_t file)
{
    size_t at = first_stretch(&pulled->tables[0], file);
    return at < pulled_file_count(pulled) && pulled_file(pulled, at) == file;
}

static int64_t ordinal_of(const struct wire_value *row)
{
    return (row - MARKS)[MARKS_ORDINAL].integer;
}

static int compare_rows(const void *left, const void *right)
{
    int64_t a = ordinal_of(*(const struct wire_value *const *)left);
    int64_t b = ordinal_of(*(const struct wire_value *const *)right);
    return (a > b) - (a < b);
}

int pulled_read(struct pulled *pulled, size_t index, int64_t file, struct pulled_rows *rows)
{
    struct table *table = &pulled->tables[index];
    if (!pulled->has_failed && !table->is_fetched)
        pulled->has_failed = fetch(pulled, index, &pulled->error) < 0;
    if (pulled->has_failed)
        return -1;
    size_t width = MARKS + table->columns.count;
    rows->values.count = rows->rows.count = 0;
    for (size_t i = first_stretch(table, file);
         i < table->stretches.count && table->stretches.items[i].file == file; i++) {
        const struct stretch *stretch = &table->stretches.items[i];
        const char *at = stretch->start;
        array_reserve(&rows->values, rows->values.count + stretch->rows * width);
        for (size_t row = 0; row < stretch->rows; row++, rows->values.count += width)
            at = engine_answer_row(&table->answer, at, rows->values.items + rows->values.count);
    }
    bool is_sorted = true;
    for (size_t at = MARKS; at < rows->values.count; at += width) {
        const struct wire_value *row = rows->values.items + at;
        is_sorted &= at == MARKS || ordinal_of(row - width) < ordinal_of(row);
        *array_push(&rows->rows) = row;
    }
    if (!is_sorted)
        qsort(rows->rows.items, rows->rows.count, sizeof(void *), compare_rows);
    return 0;
}

void pulled_rows_clear(struct pulled_rows *rows)
{
    free(rows->values.items);
    free(rows->rows.items);
}

int pulled_check(const struct pulled *pulled, struct error *error)
{
    return pulled->has_failed ? error_set(error, "%s", pulled->error.text) : 0;
}
