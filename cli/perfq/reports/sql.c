#include "cli/perfq/listing.h"
#include "cli/perfq/report.h"

/* JSON needs each key once, so a repeated name gets its column's number. */
static struct column *columns_of(sqlite3_stmt *rows, struct texts *names)
{
    int count = sqlite3_column_count(rows);
    struct column *columns = must_calloc((size_t)count + 1, sizeof *columns);
    for (int i = 0; i < count; i++) {
        const char *name = sqlite3_column_name(rows, i);
        if (texts_contain(names, name))
            texts_add(names, "%s:%d", name, i + 1);
        else
            texts_add(names, "%s", name);
        columns[i] = (struct column){names->items[i], names->items[i], COLUMN_ANY, IN_ALL};
    }
    return columns;
}

static int print(struct request *request)
{
    AUTO_STATEMENT sqlite3_stmt *rows = request_user_query(request, request->options.operand);
    if (!rows && request->misused)
        return error_set(&request->error, "%s (see: perfq sql --help)", request->error.text);
    if (!rows)
        return -1;
    AUTO_TEXTS struct texts names = {0};
    AUTO_FREE struct column *columns = columns_of(rows, &names);
    const struct listing listing = {
        .sql = request->options.operand,
        .columns = {columns, names.count},
    };
    AUTO_LISTER struct lister lister = {0};
    if (lister_init(&lister, request, &listing) < 0 || lister_add_rows(&lister, rows) < 0)
        return -1;
    lister_finish(&lister, NULL);
    return 0;
}

const struct report report_sql = {
    .name = "sql",
    .operand = "QUERY",
    .purpose = "Your own read-only SQL, across all of the run's nodes",
    .help = "QUERY is one statement in SQLite's dialect, over these views:\n"
            "  as recorded       nodes ranks losses launchers rollup paths sizes peers roles\n"
            "                    rank_usage trace_threads\n"
            "  counters          rank_counts path_counts\n"
            "  trace groups      heap_sites rank_heap files lock_waits omp_threads\n"
            "  samples           rank_samples sample_rollup function_samples line_samples\n"
            "                    stack_samples\n"
            "  as in reports     timing rank_timing thread_timing balance thread_balance\n"
            "                    mpi commmatrix heap io series\n"
            "  as in findings    rank_split node_split run_split\n\n"
            "Examples:\n"
            "  perfq sql 'PRAGMA table_info(paths)'      The columns of a view\n"
            "  perfq sql 'SELECT node, avg(mpi_s) FROM ranks GROUP BY node'\n"
            "  perfq sql 'SELECT * FROM commmatrix ORDER BY bytes DESC LIMIT 3'\n",
    .options = OPTIONS_OF_RUN | OPTION_LIMIT | OPTION_COLUMNS,
    .print = print,
};
