#include <string.h>
#include <sys/param.h>

#include "cli/perfq/matrix/matrix.h"
#include "sql/reports/report_sql.h"

#define MOST_CELLS ((int64_t)1 << 28)

struct grid {
    struct request *request;
    const struct metric *metric;
    int64_t size;
    bool by_receivers;
    bool *measured;           /* for each rank: whether we have what it counted */
    wide_int *row, *totals;   /* for each receiver */
    ARRAY(int64_t) receivers; /* those with a column */
    struct texts names;
    ARRAY(struct column) columns;
    struct cell *cells;
    bool has_measured; /* any rank */
    struct renderer *renderer;
};

static bool has_rank(const struct grid *grid, int64_t rank)
{
    return rank >= 0 && rank < grid->size;
}

/* --rank chooses among the ranks that did the counting. */
static bool has_row(const struct grid *grid, int64_t src)
{
    return grid->by_receivers || request_selects(grid->request, src);
}

static bool has_column(const struct grid *grid, int64_t dst)
{
    return !grid->by_receivers || request_selects(grid->request, dst);
}

static int read_measured(struct grid *grid, sqlite3_stmt *ranks)
{
    int result;
    while ((result = sqlite3_step(ranks)) == SQLITE_ROW) {
        if (has_rank(grid, sqlite3_column_int64(ranks, 0)))
            grid->has_measured = grid->measured[sqlite3_column_int64(ranks, 0)] = true;
    }
    return result == SQLITE_DONE ? 0 : request_query_failed(grid->request, ranks);
}

static void make_renderer(struct grid *grid)
{
    enum column_type type = grid->metric->type;
    *array_push(&grid->columns) = (struct column){"src", "From \\ To", COLUMN_ID, IN_ALL};
    for (int64_t dst = 0; dst < grid->size; dst++) {
        if (!has_column(grid, dst))
            continue;
        *array_push(&grid->receivers) = dst;
        texts_add(&grid->names, "%lld", (long long)dst);
        const char *name = grid->names.items[grid->names.count - 1];
        *array_push(&grid->columns) = (struct column){name, name, type, IN_ALL};
    }
    *array_push(&grid->columns) = (struct column){"total", "total", type, IN_ALL};
    grid->cells = must_calloc(grid->columns.count, sizeof *grid->cells);
    struct rendering rendering = {
        .format = grid->request->options.format,
        .columns = {grid->columns.items, grid->columns.count},
        .limit = INT64_MAX,
    };
    grid->renderer = renderer_create(rendering, &grid->request->error);
}

/* What no rank was there to count is missing, not 0. */
static bool add_row(struct grid *grid, struct cell label, const wide_int *values, bool measured)
{
    const struct cell missing = {.kind = CELL_MISSING};
    struct cell *cell = grid->cells;
    wide_int total = 0;
    *cell++ = label;
    for (size_t i = 0; i < grid->receivers.count; i++) {
        int64_t dst = grid->receivers.items[i];
        bool known = grid->by_receivers ? grid->measured[dst] : measured;
        *cell++ = known ? cell_wide(&values[dst]) : missing;
        total += values[dst];
    }
    *cell = (grid->by_receivers ? grid->has_measured : measured) ? cell_wide(&total) : missing;
    return renderer_add(grid->renderer, grid->cells);
}

/* The pairs come by sender. */
static int add_rows(struct grid *grid, sqlite3_stmt *pairs)
{
    int result = sqlite3_step(pairs);
    for (int64_t src = 0; src < grid->size; src++) {
        for (size_t i = 0; has_row(grid, src) && i < grid->receivers.count; i++)
            grid->row[grid->receivers.items[i]] = 0;
        for (; result == SQLITE_ROW && sqlite3_column_int64(pairs, 0) <= src;
             result = sqlite3_step(pairs)) {
            int64_t dst = sqlite3_column_int64(pairs, 1);
            if (sqlite3_column_int64(pairs, 0) == src && has_rank(grid, dst)) {
                grid->row[dst] = wide_column(pairs, grid->metric->place);
                grid->totals[dst] += grid->row[dst];
            }
        }
        if (result != SQLITE_ROW && result != SQLITE_DONE)
            return request_query_failed(grid->request, pairs);
        if (has_row(grid, src) && !add_row(grid, cell_integer(src), grid->row, grid->measured[src]))
            return 0;
    }
    add_row(grid, cell_text("total"), grid->totals, grid->has_measured);
    return 0;
}

int64_t grid_cells(const struct request *request)
{
    int64_t size = request->status.ranks_expected;
    bool is_part = request->options.given & OPTION_RANK;
    return size * (is_part ? rank_set_place(&request->options.ranks, size) : size);
}

static int check_size(struct request *request)
{
    if (request_open_run(request) < 0)
        return -1;
    if (grid_cells(request) <= MOST_CELLS)
        return 0;
    error_set(&request->error,
              "the grid would have %s cells, and the limit is %s; choose ranks with --rank, or "
              "see: --pairs, --by node",
              SPELL(cell_integer(grid_cells(request)), COLUMN_COUNT),
              SPELL(cell_integer(MOST_CELLS), COLUMN_COUNT));
    return request_misused(request);
}

struct grid *grid_create(struct request *request, const struct metric *metric)
{
    if (check_size(request) < 0)
        return NULL;
    AUTO_STATEMENT sqlite3_stmt *pairs = request_query(request, sql_reports_commmatrix);
    if (!pairs)
        return NULL;
    AUTO_STATEMENT sqlite3_stmt *ranks = request_query(request, "SELECT rank FROM merged_detailed");
    if (!ranks)
        return NULL;
    AUTO_GRID struct grid *grid = must_calloc(1, sizeof *grid);
    grid->request = request;
    grid->metric = metric;
    grid->size = MAX(request->status.ranks_expected, 1);
    grid->by_receivers = strcmp(request->side, "recv") == 0;
    grid->measured = must_calloc((size_t)grid->size, sizeof *grid->measured);
    grid->row = must_calloc((size_t)grid->size, sizeof *grid->row);
    grid->totals = must_calloc((size_t)grid->size, sizeof *grid->totals);
    make_renderer(grid);
    if (read_measured(grid, ranks) < 0 || add_rows(grid, pairs) < 0)
        return NULL;
    return TAKE(grid);
}

struct renderer *grid_renderer(const struct grid *grid)
{
    return grid->renderer;
}

void grid_destroy(struct grid *grid)
{
    if (!grid)
        return;
    renderer_destroy(grid->renderer);
    texts_clear(&grid->names);
    free(grid->receivers.items);
    free(grid->columns.items);
    free(grid->cells);
    free(grid->measured);
    free(grid->row);
    free(grid->totals);
    free(grid);
}
