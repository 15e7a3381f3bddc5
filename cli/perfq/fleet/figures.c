#include "cli/perfq/fleet/figures.h"

#include <math.h>

#include "sql/read/merge.h"
#include "sql/read/node.h"
#include "sql/read/report_sql.h"

/* The columns of fleet-figures.sql. */
enum {
    NODE,
    NODE_RUN,
    NODE_MPI,
    RATIO,
    IS_SLOW,
    RUN,
    MPI,
    IMBALANCE,
    LOAD_BALANCE
};

static double measure(sqlite3_stmt *row, int column)
{
    return sqlite3_column_type(row, column) == SQLITE_NULL ? NAN
                                                           : sqlite3_column_double(row, column);
}

static void add_node(struct fleet_figures *figures, sqlite3_stmt *row)
{
    figures->run_s = measure(row, RUN);
    figures->mpi_s = measure(row, MPI);
    figures->imbalance_s = measure(row, IMBALANCE);
    figures->load_balance = measure(row, LOAD_BALANCE);
    *array_push(&figures->nodes) = (struct fleet_node){
        .name = must_strdup(row_text(row, NODE)),
        .run_s = measure(row, NODE_RUN),
        .mpi_s = measure(row, NODE_MPI),
        .ratio = measure(row, RATIO),
        .is_slow = sqlite3_column_int(row, IS_SLOW),
    };
}

static int read_merged(struct fleet_figures *figures, struct merge *merge, struct error *error)
{
    if (merge_keep(merge, "rank_split", error) < 0)
        return -1;
    AUTO_STATEMENT sqlite3_stmt *row = merge_prepare(merge, sql_reports_fleet_figures, error);
    if (!row || merge_load(merge, error) < 0)
        return -1;
    int result;
    while ((result = sqlite3_step(row)) == SQLITE_ROW)
        add_node(figures, row);
    return result == SQLITE_DONE ? 0 : db_error(sqlite3_db_handle(row), error);
}

int fleet_figures_read(struct fleet_figures *figures, const struct run *run, struct texts *warnings,
                       struct error *error)
{
    *figures = (struct fleet_figures){
        .elapsed_s = run->elapsed_s < 0 ? NAN : run->elapsed_s,
        .run_s = NAN,
        .mpi_s = NAN,
        .imbalance_s = NAN,
        .load_balance = NAN,
    };
    struct merge *merge = merge_create(run->directory, (struct merge_scope){0}, warnings, error);
    int result = merge ? read_merged(figures, merge, error) : -1;
    merge_destroy(merge);
    return result;
}

void fleet_figures_clear(struct fleet_figures *figures)
{
    for (size_t i = 0; i < figures->nodes.count; i++)
        free(figures->nodes.items[i].name);
    free(figures->nodes.items);
    *figures = (struct fleet_figures){0};
}
