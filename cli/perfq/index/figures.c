#include "cli/perfq/index/figures.h"

#include <math.h>

#include "cli/perfq/index/index_sql.h"
#include "sql/read/node.h"
#include "sql/read/read_sql.h"

/* The columns of figures.sql.in. */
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

static void add_node(struct fleet_figures *figures, sqlite3_stmt *row)
{
    figures->run_s = row_real(row, RUN);
    figures->mpi_s = row_real(row, MPI);
    figures->imbalance_s = row_real(row, IMBALANCE);
    figures->load_balance = row_real(row, LOAD_BALANCE);
    *array_push(&figures->nodes) = (struct fleet_node){
        .name = must_strdup(row_text(row, NODE)),
        .run_s = row_real(row, NODE_RUN),
        .mpi_s = row_real(row, NODE_MPI),
        .ratio = row_real(row, RATIO),
        .is_slow = sqlite3_column_int(row, IS_SLOW),
    };
}

static int open_reader(struct fleet_reader *reader, struct error *error)
{
    sqlite3 *db = reader->db = db_open("", SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE, error);
    reader->ranks_sql = usage_sql("rank_usage");
    if (!db || usage_attach(&reader->usage, db, error) < 0)
        return -1;
    return db_run(db, sql_views_split, error);
}

static int add_ranks(const struct node *node, void *context, struct error *error)
{
    struct fleet_reader *reader = context;
    sqlite3 *db = node->state->db;
    sqlite3_stmt *ranks = db_prepare_kept(db, reader->ranks_sql, error);
    sqlite3_stmt *mpi = db_prepare_kept(db, "SELECT count(mpi_library) FROM nodes", error);
    int64_t has_mpi;
    if (!ranks || !mpi || node_rows_read(&reader->rows, ranks) < 0 ||
        db_step(mpi, &has_mpi, error, "") < 0)
        return node_file_error(node->state, error);
    usage_add(&reader->usage, &reader->rows);
    reader->has_mpi |= has_mpi > 0;
    return 0;
}

static int work_out(struct fleet_reader *reader, struct fleet_figures *figures,
                    const struct run *run, struct texts *warnings, struct error *error)
{
    usage_empty(&reader->usage);
    reader->has_mpi = false;
    if (node_read_all(run->directory, add_ranks, reader, warnings) == 0)
        return error_set(error, "nothing in %s can be read", run->directory);
    sqlite3_stmt *row = db_prepare_kept(reader->db, sql_index_figures, error);
    if (!row)
        return -1;
    usage_finish(&reader->usage);
    db_bind(row, "i", (int64_t)reader->has_mpi);
    while (sqlite3_step(row) == SQLITE_ROW)
        add_node(figures, row);
    return sqlite3_reset(row) == SQLITE_OK ? 0 : db_error(reader->db, error);
}

int fleet_reader_read(struct fleet_reader *reader, struct fleet_figures *figures,
                      const struct run *run, struct texts *warnings, struct error *error)
{
    *figures = (struct fleet_figures){
        .elapsed_s = run->elapsed_s < 0 ? NAN : run->elapsed_s,
        .run_s = NAN,
        .mpi_s = NAN,
        .imbalance_s = NAN,
        .load_balance = NAN,
    };
    if ((reader->db || open_reader(reader, error) == 0) &&
        work_out(reader, figures, run, warnings, error) == 0)
        return 0;
    fleet_reader_clear(reader);
    return -1;
}

void fleet_reader_clear(struct fleet_reader *reader)
{
    db_drop_kept(reader->db);
    sqlite3_close_v2(reader->db);
    free(reader->ranks_sql);
    usage_clear(&reader->usage);
    node_rows_clear(&reader->rows);
    *reader = (struct fleet_reader){0};
}

void fleet_figures_clear(struct fleet_figures *figures)
{
    for (size_t i = 0; i < figures->nodes.count; i++)
        free(figures->nodes.items[i].name);
    free(figures->nodes.items);
    *figures = (struct fleet_figures){0};
}
