#include "cli/perfq/listing.h"
#include "cli/perfq/report.h"
#include "sql/read/report_sql.h"
#include "sql/read/store.h"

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

/* All of the request's job, unless it has one run in mind. */
static int insert_job(struct request *request, sqlite3_stmt *insert)
{
    for (size_t i = 0; i < request->job.runs.count; i++) {
        const struct run *run = &request->job.runs.items[i];
        if ((!request->run || run == request->run) && insert_run(request, insert, run) < 0)
            return -1;
    }
    return 0;
}

static int insert_all_jobs(struct request *request, sqlite3_stmt *insert)
{
    AUTO_TEXTS struct texts directories = {0};
    store_list_jobs(request->store, &directories, &request->warnings);
    size_t runs = 0;
    for (size_t i = 0; i < directories.count; i++) {
        job_read(&request->job, directories.items[i], &request->warnings);
        runs += request->job.runs.count;
        if (insert_job(request, insert) < 0)
            return -1;
    }
    if (runs == 0 && request->warnings.count > 0)
        return error_set(&request->error, "no job in %s can be read", request->store);
    if (runs == 0)
        texts_add(&request->notes, "no jobs in %s", request->store);
    return 0;
}

static int fill_runs(struct request *request, sqlite3 *db)
{
    if (db_run(db,
               "BEGIN; CREATE TABLE runs (job, run, program, user, start, elapsed_s, ranks,"
               " ranks_reported, nodes, state)",
               &request->error) < 0)
        return -1;
    AUTO_STATEMENT sqlite3_stmt *insert =
        db_prepare(db, "INSERT INTO runs VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)", &request->error);
    if (!insert)
        return -1;
    if (!request->options.job)
        return insert_all_jobs(request, insert);
    return request_find_job(request, request->options.job) < 0 ? -1 : insert_job(request, insert);
}

static int print(struct request *request)
{
    AUTO_LISTER struct lister lister = {0};
    if (lister_init(&lister, request, &listing) < 0 || request_open_store(request) < 0)
        return -1;
    AUTO_DB sqlite3 *db = db_open("", SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE, &request->error);
    if (!db || fill_runs(request, db) < 0)
        return -1;
    AUTO_STATEMENT sqlite3_stmt *rows = db_prepare(db, lister.sql, &request->error);
    if (!rows || lister_add_rows(&lister, rows) < 0)
        return -1;
    lister_finish(&lister, NULL);
    return 0;
}

const struct report report_jobs = {
    .name = "jobs",
    .purpose = "The jobs in the store and their runs, newest first",
    .help = "A run is one launch of a program. Other reports take it as --job JOB.RUN.\n\n"
            "Examples:\n"
            "  perfq jobs --job 1234         The runs of one job\n"
            "  perfq jobs --sort elapsed_s --limit 5\n",
    .options = OPTIONS_OF_ROWS,
    .print = print,
};
