#include "cli/perfq/fleet/figures.h"

#include <math.h>

#include "sql/read/functions.h"
#include "sql/read/node.h"
#include "sql/read/read_sql.h"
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

/* The first column of the query's first row. */
static char *select_text(sqlite3 *db, const char *sql, struct error *error)
{
    AUTO_STATEMENT sqlite3_stmt *row = db_prepare(db, sql, error);
    if (row && sqlite3_step(row) == SQLITE_ROW)
        return must_strdup(row_text(row, 0));
    db_error(db, error);
    return NULL;
}

/* The view rank_split becomes a table, so that it is worked out once for each run. */
static int keep_split(struct fleet_reader *reader, struct error *error)
{
    AUTO_FREE char *view = select_text(
        reader->db,
        "SELECT substr(sql, instr(sql, ' AS') + 3) FROM sqlite_master WHERE name = 'rank_split'",
        error);
    if (!view)
        return -1;
    reader->split_sql = must_format("INSERT INTO rank_split %s", view);
    AUTO_FREE char *sql = must_format("DROP VIEW rank_split; CREATE TABLE rank_split AS %s", view);
    return db_run(reader->db, sql, error);
}

static int open_reader(struct fleet_reader *reader, struct error *error)
{
    sqlite3 *db = reader->db = db_open("", SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE, error);
    if (!db || functions_add_selected(db, NULL, error) < 0 ||
        db_run(db, "PRAGMA journal_mode = MEMORY; BEGIN", error) < 0 ||
        db_run(db, sql_read_tables, error) < 0 || db_run(db, sql_views_split, error) < 0 ||
        keep_split(reader, error) < 0 || db_run(db, "COMMIT", error) < 0)
        return -1;
    int64_t columns;
#define COLUMNS_OF_RANKS " FROM pragma_table_info('merged_rank_usage')"
    reader->ranks_sql = select_text(
        db,
        "SELECT printf('SELECT [%s] FROM rank_usage', group_concat(name, '],['))" COLUMNS_OF_RANKS,
        error);
    if (!reader->ranks_sql ||
        db_integer(db, "SELECT count(*)" COLUMNS_OF_RANKS, &columns, error) < 0)
        return -1;
    reader->add_rank = db_prepare_insert(db, "merged_rank_usage", (int)columns, error);
    reader->add_node =
        db_prepare(db, "INSERT INTO merged_nodes (node, mpi_library) VALUES (?, ?)", error);
    return reader->add_rank && reader->add_node ? 0 : -1;
}

static int copy_rows(sqlite3_stmt *insert, const struct node_file *file, const char *sql,
                     struct error *error)
{
    sqlite3_stmt *row = db_prepare_kept(file->db, sql, error);
    int result = SQLITE_ERROR;
    while (row && (result = sqlite3_step(row)) == SQLITE_ROW) {
        if (db_insert_row(insert, row) < 0)
            return db_error(sqlite3_db_handle(insert), error);
    }
    return result == SQLITE_DONE ? 0 : node_file_error(file, error);
}

static int copy_node(const struct node *node, void *context, struct error *error)
{
    struct fleet_reader *reader = context;
    if (db_run_kept(reader->db, "SAVEPOINT node", error) < 0)
        return -1;
    if (copy_rows(reader->add_rank, node->state, reader->ranks_sql, error) == 0 &&
        copy_rows(reader->add_node, node->state, "SELECT node, mpi_library FROM nodes", error) == 0)
        return db_run_kept(reader->db, "RELEASE node", error);
    KEEP_ERRNO;
    sqlite3_exec(reader->db, "ROLLBACK TO node; RELEASE node", NULL, NULL, NULL);
    return -1;
}

static int work_out(struct fleet_reader *reader, struct fleet_figures *figures,
                    const struct run *run, struct texts *warnings, struct error *error)
{
    if (node_read_all(run->directory, copy_node, reader, warnings) == 0)
        return error_set(error, "nothing in %s can be read", run->directory);
    sqlite3_stmt *row = db_prepare_kept(reader->db, sql_reports_fleet_figures, error);
    if (!row || db_run_kept(reader->db, reader->split_sql, error) < 0)
        return -1;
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
        db_run_kept(reader->db, "BEGIN", error) == 0 &&
        work_out(reader, figures, run, warnings, error) == 0 &&
        db_run_kept(reader->db, "ROLLBACK", error) == 0)
        return 0;
    fleet_reader_clear(reader);
    return -1;
}

void fleet_reader_clear(struct fleet_reader *reader)
{
    db_drop_kept(reader->db);
    sqlite3_close_v2(reader->db);
    free(reader->ranks_sql);
    free(reader->split_sql);
    *reader = (struct fleet_reader){0};
}

int fleet_figures_read(struct fleet_figures *figures, const struct run *run, struct texts *warnings,
                       struct error *error)
{
    CLEANUP(fleet_reader_clear) struct fleet_reader reader = {0};
    return fleet_reader_read(&reader, figures, run, warnings, error);
}

void fleet_figures_clear(struct fleet_figures *figures)
{
    for (size_t i = 0; i < figures->nodes.count; i++)
        free(figures->nodes.items[i].name);
    free(figures->nodes.items);
    *figures = (struct fleet_figures){0};
}
