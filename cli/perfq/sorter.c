#include "cli/perfq/sorter.h"

int sorter_init(struct sorter *sorter, struct request *request, const struct listing *listing)
{
    const char *text = request->options.sort;
    struct sort sort = BEST_FIRST;
    if (text && columns_read_sort(listing->columns, text, &sort, &request->error) < 0)
        return request_misused(request);
    if (lister_init(&sorter->lister, request, listing) < 0)
        return -1;
    sorter->best = best_start(listing->columns.count, sort, (size_t)sorter->lister.limit);
    return 0;
}

static int open_table(struct sorter *sorter, struct error *error)
{
    AUTO_TEXTS struct texts names = {0};
    for (size_t i = 0; i < sorter->best.width; i++)
        texts_add(&names, "c%zu", i);
    AUTO_FREE char *columns = texts_join(&names, ",", SIZE_MAX);
    AUTO_FREE char *sql =
        must_format("PRAGMA journal_mode = OFF; BEGIN; CREATE TABLE kept (%s)", columns);
    sorter->db = db_open("", SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE, error);
    if (sorter->db && db_run(sorter->db, sql, error) == 0)
        sorter->insert = db_prepare_insert(sorter->db, "kept", (int)names.count, error);
    return sorter->insert ? 0 : -1;
}

static int keep_row(struct sorter *sorter, const struct cell *cells)
{
    struct error *error = &sorter->lister.request->error;
    if (!sorter->db && open_table(sorter, error) < 0)
        return -1;
    for (size_t i = 0; i < sorter->best.width; i++)
        cell_bind(cells[i], sorter->insert, (int)i + 1);
    return db_step(sorter->insert, NULL, error, "") < 0 ? db_query_error(sorter->db, error) : 0;
}

bool sorter_add(struct sorter *sorter, const struct cell *cells)
{
    if (!sorter->lister.request->options.sort)
        return renderer_add(sorter->lister.renderer, cells);
    if (sorter->lister.limit <= BEST_MOST_ROWS)
        best_add(&sorter->best, cells, sorter->rows++);
    else if (!sorter->has_failed)
        sorter->has_failed = keep_row(sorter, cells) < 0;
    return !sorter->has_failed;
}

static int render_table(struct sorter *sorter)
{
    struct request *request = sorter->lister.request;
    struct sort sort = sorter->best.sort;
    AUTO_FREE char *sql = must_format("SELECT * FROM kept ORDER BY c%d %s NULLS LAST, rowid",
                                      sort.column, sort.downwards ? "DESC" : "ASC");
    AUTO_STATEMENT sqlite3_stmt *row = db_prepare(sorter->db, sql, &request->error);
    if (!row)
        return -1;
    AUTO_FREE struct cell *cells = must_calloc(sorter->best.width, sizeof *cells);
    int result;
    while ((result = sqlite3_step(row)) == SQLITE_ROW) {
        for (size_t i = 0; i < sorter->best.width; i++)
            cells[i] = cell_from_row(row, (int)i);
        if (!renderer_add(sorter->lister.renderer, cells))
            return 0;
    }
    return result == SQLITE_DONE ? 0 : request_query_failed(request, row);
}

int sorter_finish_with(struct sorter *sorter, json_t *more)
{
    if (sorter->has_failed || (sorter->db && render_table(sorter) < 0))
        return -1;
    best_render(&sorter->best, sorter->lister.renderer, sorter->rows);
    lister_finish(&sorter->lister, more);
    return 0;
}

int sorter_finish(struct sorter *sorter)
{
    return sorter_finish_with(sorter, NULL);
}

void sorter_clear(struct sorter *sorter)
{
    best_clear(&sorter->best);
    sqlite3_finalize(sorter->insert);
    sqlite3_close_v2(sorter->db);
    lister_clear(&sorter->lister);
}
