#include "cli/perfq/engine/remote.h"
#include "cli/perfq/fleet/store_walk.h"
#include "cli/perfq/listing.h"
#include "cli/perfq/report.h"
#include "cli/perfq/run_filter.h"
#include "sql/read/report_sql.h"

/* The table of runs, as it is filled. */
struct inventory {
    struct request *request;
    sqlite3_stmt *insert;
    struct run_filter filter;
    size_t seen, listed;
};

static const struct column columns[] = {
    {"job", "Job", COLUMN_TEXT, IN_ALL},
    {"run", "Run", COLUMN_ID, IN_ALL},
    {"program", "Program", COLUMN_TEXT, IN_ALL},
    {"user", "User", COLUMN_TEXT, IN_ALL | SPARE},
    {"start", "Start", COLUMN_MOMENT, IN_ALL},
    {"elapsed_s", "Elapsed (s)", COLUMN_SECONDS, IN_ALL},
    {"ranks", "Ranks", COLUMN_COUNT, IN_ALL},
    {"ranks_missing", "Missing", COLUMN_COUNT, IN_TABLE | IF_ANY},
    {"nodes", "Nodes", COLUMN_COUNT, IN_ALL | SPARE},
    {"state", "State", COLUMN_TEXT, IN_ALL},
};

static const struct listing listing = {
    .sql = sql_reports_jobs,
    .columns = COLUMNS(columns),
    .table_rows = 30,
};

static bool is_wanted(const struct inventory *inventory, const struct run *run)
{
    const struct request *request = inventory->request;
    return (!request->run || run == request->run) && run_filter_passes(&inventory->filter, run);
}

static int insert_run(struct request *request, sqlite3_stmt *insert, const struct run *run)
{
    texts_merge(&request->warnings, &run->problems);
    sqlite3_clear_bindings(insert);
    sqlite3_bind_text(insert, 1, run->job, -1, SQLITE_STATIC);
    sqlite3_bind_int(insert, 2, run->number);
    sqlite3_bind_text(insert, 3, run->program, -1, SQLITE_STATIC);
    sqlite3_bind_text(insert, 4, run->user, -1, SQLITE_STATIC);
    sqlite3_bind_double(insert, 5, run->start);
    if (run->elapsed_s >= 0)
        sqlite3_bind_double(insert, 6, run->elapsed_s);
    sqlite3_bind_int64(insert, 7, run->ranks_expected);
    sqlite3_bind_int64(insert, 8, run->ranks_reported);
    sqlite3_bind_int64(insert, 9, run->nodes);
    sqlite3_bind_text(insert, 10, run_state(run), -1, SQLITE_STATIC);
    sqlite3_step(insert);
    return sqlite3_reset(insert) == SQLITE_OK ? 0 : request_query_failed(request, insert);
}

static int take_run(const struct run *run, const struct fleet_figures *figures, void *context)
{
    (void)figures;
    struct inventory *inventory = context;
    inventory->seen++;
    if (!is_wanted(inventory, run))
        return 0;
    inventory->listed++;
    return insert_run(inventory->request, inventory->insert, run);
}

static int insert_job(struct inventory *inventory)
{
    const struct job *job = &inventory->request->job;
    for (size_t i = 0; i < job->runs.count; i++) {
        if (take_run(&job->runs.items[i], NULL, inventory) < 0)
            return -1;
    }
    return 0;
}

static int take_pushed_run(const struct run *run, const struct history_entry *entry, void *context,
                           struct error *error)
{
    (void)entry, (void)error;
    return take_run(run, NULL, context);
}

static int insert_all_jobs(struct inventory *inventory)
{
    struct request *request = inventory->request;
    if (request->remote)
        return remote_each_run(request->remote, take_pushed_run, inventory, &request->error);
    struct store_walk walk = {
        .visit = take_run, .context = inventory, .problems = &request->warnings};
    if (store_walk(&walk, request->store) < 0)
        return -1;
    store_walk_finish(&walk);
    if (inventory->seen == 0 && request->warnings.count > 0)
        return error_set(&request->error, "no job in %s can be read", request->store);
    return 0;
}

static int fill_runs(struct inventory *inventory, sqlite3 *db)
{
    struct request *request = inventory->request;
    if (db_run(db,
               "BEGIN; CREATE TABLE runs (job, run, program, user, start, elapsed_s, ranks,"
               " ranks_reported, nodes, state)",
               &request->error) < 0)
        return -1;
    AUTO_STATEMENT sqlite3_stmt *insert = inventory->insert =
        db_prepare(db, "INSERT INTO runs VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)", &request->error);
    if (!insert)
        return -1;
    if (!request->options.job)
        return insert_all_jobs(inventory);
    return request_find_job(request, request->options.job) < 0 ? -1 : insert_job(inventory);
}

static void note_if_empty(const struct inventory *inventory)
{
    struct request *request = inventory->request;
    if (inventory->seen == 0)
        texts_add(&request->notes, "no jobs in %s", request->store);
    else if (inventory->listed == 0)
        texts_add(&request->notes, "the filters leave none of %zu run%s", inventory->seen,
                  plural((int64_t)inventory->seen));
}

static int print(struct request *request)
{
    struct inventory inventory = {.request = request};
    if (run_filter_read(&inventory.filter, &request->options, &request->error) < 0)
        return request_misused(request);
    AUTO_LISTER struct lister lister = {0};
    if (lister_init(&lister, request, &listing) < 0 || request_open_source(request) < 0)
        return -1;
    AUTO_DB sqlite3 *db = db_open("", SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE, &request->error);
    if (!db || fill_runs(&inventory, db) < 0)
        return -1;
    note_if_empty(&inventory);
    AUTO_STATEMENT sqlite3_stmt *rows = db_prepare(db, lister.sql, &request->error);
    if (!rows || lister_add_rows(&lister, rows) < 0)
        return -1;
    lister_finish(&lister, NULL);
    return 0;
}

const struct report report_jobs = {
    .name = "jobs",
    .purpose = "The jobs in the store and their runs, newest first",
    .help = "A run is one launch of a program. Other reports take it as --job "
            "JOB.RUN.\n\n" RUN_FILTER_HELP "Examples:\n"
            "  perfq jobs --job 1234         The runs of one job\n"
            "  perfq jobs --program 'lmp*' --since 7d\n"
            "  perfq jobs --sort elapsed_s --limit 5\n",
    .options = OPTIONS_OF_ENGINE | OPTIONS_OF_ROWS | RUN_FILTER_OPTIONS,
    .print = print,
};
