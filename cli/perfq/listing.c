#include "cli/perfq/listing.h"

#include <string.h>

#include "cli/perfq/output.h"
#include "cli/perfq/suggest.h"

#define USUAL_TABLE_ROWS 200

/* Only the report's own name for a column goes into the SQL. The LIMIT makes SQLite keep the inner
 * order, which then settles ties. */
static char *sorted_sql(const struct listing *listing, const char *text, struct error *error)
{
    struct sort sort;
    if (columns_read_sort(listing->columns, text, &sort, error) < 0)
        return NULL;
    return must_format("SELECT * FROM (%s LIMIT -1) ORDER BY [%s] %s NULLS LAST", listing->sql,
                       listing->columns.items[sort.column].name, sort.downwards ? "DESC" : "ASC");
}

static int64_t row_limit(const struct listing *listing, const struct options *options)
{
    if (options->given & OPTION_LIMIT)
        return options->limit;
    if (options->format != FORMAT_TABLE)
        return INT64_MAX;
    return listing->table_rows ? listing->table_rows : USUAL_TABLE_ROWS;
}

static int init_with(struct lister *lister, struct request *request, const struct listing *listing,
                     const struct options *options)
{
    struct rendering rendering = {
        .format = options->format,
        .columns = listing->columns,
        .picked = options->columns,
        .limit = row_limit(listing, options),
        .mark = listing->mark,
        .is_terse = listing->is_terse && !options->columns && !(options->given & OPTION_LIMIT),
        .sections = !options->sort,
        .way_to_more = options->report ? "--limit all" : listing->way_to_more,
    };
    *lister = (struct lister){.request = request, .listing = listing, .limit = rendering.limit};
    lister->renderer = renderer_create(rendering, &request->error);
    if (!lister->renderer)
        return request_misused(request);
    if (!listing->sql)
        return 0;
    lister->sql = options->sort ? sorted_sql(listing, options->sort, &request->error)
                                : must_strdup(listing->sql);
    return lister->sql ? 0 : request_misused(request);
}

int lister_init(struct lister *lister, struct request *request, const struct listing *listing)
{
    return init_with(lister, request, listing, &request->options);
}

/* A user's query may repeat a name, so its columns go by place. */
static int place_in(sqlite3_stmt *rows, const struct column *column, size_t own_place)
{
    for (int i = 0; column->type != COLUMN_ANY && i < sqlite3_column_count(rows); i++) {
        if (strcmp(sqlite3_column_name(rows, i), column->name) == 0)
            return i;
    }
    return column->type == COLUMN_ANY ? (int)own_place : -1;
}

int lister_add_rows(struct lister *lister, sqlite3_stmt *rows)
{
    struct columns columns = lister->listing->columns;
    AUTO_FREE int *places = must_calloc(columns.count + 1, sizeof *places);
    AUTO_FREE struct cell *cells = must_calloc(columns.count + 1, sizeof *cells);
    for (size_t i = 0; i < columns.count; i++) {
        places[i] = place_in(rows, &columns.items[i], i);
        if (places[i] < 0)
            return error_set(&lister->request->error, "the query lacks the column %s",
                             columns.items[i].name);
    }
    int result;
    while ((result = sqlite3_step(rows)) == SQLITE_ROW) {
        for (size_t i = 0; i < columns.count; i++)
            cells[i] = cell_from_row(rows, places[i]);
        if (!renderer_add(lister->renderer, cells))
            return 0;
    }
    return result == SQLITE_DONE ? 0 : request_query_failed(lister->request, rows);
}

void lister_finish(struct lister *lister, json_t *more)
{
    const struct options *options = &lister->request->options;
    json_auto_t *beside = request_json(lister->request);
    if (more)
        json_object_update(beside, more);
    renderer_finish(lister->renderer, beside);
    if (options->format == FORMAT_TABLE && lister->listing->legend && !options->columns) {
        putchar('\n');
        output_line(STYLE_DIM, "%s", lister->listing->legend);
    }
}

void lister_clear(struct lister *lister)
{
    renderer_destroy(lister->renderer);
    free(lister->sql);
}

bool listing_lacks_mpi(struct request *request)
{
    if (request->status.has_mpi)
        return false;
    if (request->options.format != FORMAT_TABLE) {
        texts_add_once(&request->notes, "no MPI calls were seen in this run");
        return false;
    }
    output_line(STYLE_PLAIN, "No MPI calls were seen in this run.");
    return true;
}

static bool is_said_to_be_empty(struct request *request, const struct listing *listing,
                                sqlite3_stmt *rows)
{
    bool is_empty = sqlite3_step(rows) == SQLITE_DONE,
         is_table = request->options.format == FORMAT_TABLE;
    sqlite3_reset(rows);
    if (is_empty && is_table)
        output_line(STYLE_PLAIN, "%s", listing->if_empty);
    else if (is_empty)
        texts_add_once(&request->notes, listing->if_empty);
    return is_empty && is_table;
}

int listing_report(struct request *request, const struct listing *listing)
{
    AUTO_LISTER struct lister lister = {0};
    if (lister_init(&lister, request, listing) < 0)
        return -1;
    AUTO_STATEMENT sqlite3_stmt *rows = request_query(request, lister.sql);
    if (!rows)
        return -1;
    if (request->options.format == FORMAT_TABLE)
        request_print_headline(request);
    if (listing->needs_mpi && listing_lacks_mpi(request))
        return 0;
    if (listing->if_empty && is_said_to_be_empty(request, listing, rows))
        return 0;
    if (lister_add_rows(&lister, rows) < 0)
        return -1;
    lister_finish(&lister, NULL);
    return 0;
}

int listing_report_by(struct request *request, const struct listing *usual, const char *word,
                      const struct listing *other)
{
    const char *by = request->options.by, *const words[] = {word, NULL};
    if (by && suggest_or_find(&request->error, "--by value", by, words) < 0)
        return request_misused(request);
    return listing_report(request, by ? other : usual);
}

int listing_aside(struct request *request, const struct listing *listing, const char *sort)
{
    AUTO_LISTER struct lister lister = {0};
    if (init_with(&lister, request, listing, &(struct options){.sort = sort}) < 0)
        return -1;
    AUTO_STATEMENT sqlite3_stmt *rows = request_query(request, lister.sql);
    if (!rows || lister_add_rows(&lister, rows) < 0)
        return -1;
    renderer_finish(lister.renderer, NULL);
    return 0;
}
