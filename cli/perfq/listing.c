#include "cli/perfq/listing.h"

#include <string.h>

#include "cli/perfq/headline.h"
#include "cli/perfq/render/output.h"
#include "cli/perfq/render/relay.h"
#include "support/suggest.h"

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
    *lister = (struct lister){.request = request,
                              .listing = listing,
                              .limit = rendering.limit,
                              .sort = options->sort,
                              .may_pick = options->format == FORMAT_TABLE && !options->sort &&
                                          !(options->given & OPTION_LIMIT)};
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

/* Turns a query's rows into the listing's cells. */
struct reader {
    int *places;
    struct cell *cells;
};

static void reader_clear(struct reader *reader)
{
    free(reader->places);
    free(reader->cells);
}

static int reader_init(struct reader *reader, const struct lister *lister, sqlite3_stmt *rows)
{
    struct columns columns = lister->listing->columns;
    reader->places = must_calloc(columns.count + 1, sizeof *reader->places);
    reader->cells = must_calloc(columns.count + 1, sizeof *reader->cells);
    for (size_t i = 0; i < columns.count; i++) {
        reader->places[i] = place_in(rows, &columns.items[i], i);
        if (reader->places[i] < 0)
            return error_set(&lister->request->error, "the query lacks the column %s",
                             columns.items[i].name);
    }
    return 0;
}

static const struct cell *cells_of(struct reader *reader, const struct lister *lister,
                                   sqlite3_stmt *row)
{
    for (size_t i = 0; i < lister->listing->columns.count; i++)
        reader->cells[i] = cell_from_row(row, reader->places[i]);
    return reader->cells;
}

int lister_add_rows(struct lister *lister, sqlite3_stmt *rows)
{
    CLEANUP(reader_clear) struct reader reader = {0};
    if (reader_init(&reader, lister, rows) < 0)
        return -1;
    int result;
    while ((result = sqlite3_step(rows)) == SQLITE_ROW) {
        if (!renderer_add(lister->renderer, cells_of(&reader, lister, rows)))
            return 0;
    }
    return result == SQLITE_DONE ? 0 : request_query_failed(lister->request, rows);
}

/* The first few rows of a sort need no merged run. */
static bool keeps_best(const struct lister *lister)
{
    return lister->sort && lister->listing->promise != WALK_MERGED &&
           lister->limit <= BEST_MOST_ROWS;
}

struct walk *lister_walk(struct lister *lister)
{
    const struct listing *listing = lister->listing;
    if (listing->rank_rule && outliers_choose_ranks(lister->request, listing->rank_rule) < 0)
        return NULL;
    struct walk_query query = {listing->sql, listing->promise, listing->node_sql};
    if (lister->sort && !keeps_best(lister))
        query = (struct walk_query){.sql = lister->sql};
    return request_walk(lister->request, query);
}

static void add_best(struct lister *lister, struct reader *reader, struct walk *walk,
                     sqlite3_stmt *row)
{
    struct columns columns = lister->listing->columns;
    struct sort sort;
    columns_read_sort(columns, lister->sort, &sort, &lister->request->error);
    CLEANUP(best_clear) struct best best = best_start(columns.count, sort, (size_t)lister->limit);
    int64_t rows = 0;
    for (; row; row = walk_next(walk))
        best_add(&best, cells_of(reader, lister, row), rows++);
    best_render(&best, lister->renderer, rows);
}

static void add_outliers(struct lister *lister, struct reader *reader, struct walk *walk,
                         sqlite3_stmt *row)
{
    CLEANUP(outliers_clear) struct outliers outliers = {0};
    outliers_init(&outliers, &lister->listing->outliers, lister->listing->columns, lister->limit);
    for (; row; row = walk_next(walk))
        outliers_add(&outliers, cells_of(reader, lister, row));
    lister->picked = outliers_render(&outliers, lister->renderer);
}

/* Each of the chosen ranks gets its share of the table. */
static void add_shares(struct lister *lister, struct reader *reader, struct walk *walk,
                       sqlite3_stmt *row)
{
    int place = columns_find(lister->listing->columns, "rank", &lister->request->error);
    int64_t shown[OUTLIER_RANKS] = {0};
    for (; row; row = walk_next(walk)) {
        const struct cell *cells = cells_of(reader, lister, row);
        const struct rank_set *chosen = &lister->request->options.ranks;
        if (shown[rank_set_place(chosen, cells[place].integer)]++ < lister->limit / OUTLIER_RANKS)
            renderer_add(lister->renderer, cells);
        else
            renderer_leave_out(lister->renderer, 1);
    }
}

/* `row` is the walk's first, or NULL. */
static int add_from(struct lister *lister, struct walk *walk, sqlite3_stmt *row)
{
    CLEANUP(reader_clear) struct reader reader = {0};
    if (row && reader_init(&reader, lister, row) < 0)
        return -1;
    if (keeps_best(lister)) {
        add_best(lister, &reader, walk, row);
    } else if (lister->may_pick && lister->listing->outliers.column) {
        add_outliers(lister, &reader, walk, row);
    } else if (lister->request->narrowing) {
        add_shares(lister, &reader, walk, row);
    } else {
        struct relay *relay = relay_start(lister->renderer, lister->listing->columns.count);
        while (row && relay_add(relay, cells_of(&reader, lister, row)))
            row = walk_next(walk);
        relay_finish(relay);
    }
    return request_check_walk(lister->request, walk);
}

int lister_add_walk(struct lister *lister, struct walk *walk)
{
    return add_from(lister, walk, walk_next(walk));
}

static void finish_rows(struct lister *lister, json_t *beside)
{
    renderer_finish(lister->renderer, beside);
    if (lister->picked)
        output_line(STYLE_DIM, "%s", lister->picked);
}

void lister_finish(struct lister *lister, json_t *more)
{
    const struct options *options = &lister->request->options;
    json_auto_t *beside = headline_json(lister->request);
    if (more)
        json_object_update(beside, more);
    finish_rows(lister, beside);
    if (options->format == FORMAT_TABLE && lister->listing->legend && !options->columns) {
        putchar('\n');
        output_line(STYLE_DIM, "%s", lister->listing->legend);
    }
}

void lister_clear(struct lister *lister)
{
    renderer_destroy(lister->renderer);
    free(lister->sql);
    free(lister->picked);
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

/* True if that is all there is to print. */
static bool say_it_is_empty(struct request *request, const struct listing *listing)
{
    bool is_table = request->options.format == FORMAT_TABLE;
    const char *text = request_lacks_detail(request) ? NO_DETAIL : listing->if_empty;
    if (is_table)
        output_line(STYLE_PLAIN, "%s", text);
    else
        texts_add_once(&request->notes, text);
    return is_table;
}

int listing_report(struct request *request, const struct listing *listing)
{
    return listing_report_with(request, listing, NULL);
}

int listing_report_with(struct request *request, const struct listing *listing, json_t *more)
{
    AUTO_LISTER struct lister lister = {0};
    if (lister_init(&lister, request, listing) < 0)
        return -1;
    AUTO_WALK struct walk *walk = lister_walk(&lister);
    if (!walk)
        return -1;
    if (request->options.format == FORMAT_TABLE)
        headline_print(request);
    if (listing->needs_mpi && listing_lacks_mpi(request))
        return 0;
    sqlite3_stmt *first = walk_next(walk);
    if (add_from(&lister, walk, first) < 0)
        return -1;
    if (first || !listing->if_empty || !say_it_is_empty(request, listing))
        lister_finish(&lister, more);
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
    AUTO_WALK struct walk *walk = lister_walk(&lister);
    if (!walk || lister_add_walk(&lister, walk) < 0)
        return -1;
    finish_rows(&lister, NULL);
    return 0;
}
