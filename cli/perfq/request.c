#include "cli/perfq/request.h"

#include <inttypes.h>
#include <string.h>

#include "cli/perfq/context.h"
#include "cli/perfq/engine/remote.h"
#include "sql/find/latest.h"
#include "sql/find/store.h"
#include "sql/read/node.h"
#include "sql/reports/report_sql.h"
#include "support/text.h"

#define MOST_RUNS_NAMED 5
#define ESTIMATES_PLACE 8 /* in incomplete.sql */

int request_misused(struct request *request)
{
    request->misused = true;
    return -1;
}

int request_open_store(struct request *request)
{
    if (context_store(request->store, request->options.store, &request->error) < 0)
        return -1;
    context_refresh(request->store);
    return 0;
}

int request_open_source(struct request *request)
{
    const struct options *options = &request->options;
    if (!options->engine && text_from_environment("PERFD_ENGINE") && !options->store)
        texts_add(&request->notes, "%s reads files only, so PERFD_ENGINE does not apply",
                  options->report_name);
    if (!options->engine)
        return request_open_store(request);
    request->remote = remote_open(options->engine, options->credentials, &request->error);
    if (!request->remote)
        return -1;
    snprintf(request->store, sizeof request->store, "%s", options->engine);
    return 0;
}

int request_check_source(struct request *request, int result)
{
    if (remote_check(request->remote, &request->error) == 0)
        return result;
    texts_clear(&request->warnings);
    return -1;
}

static int no_such_job(struct request *request, const char *name)
{
    struct error *error = &request->error;
    if (request->warnings.count > 0)
        return error_set(error, "nothing of job %s in %s can be read", name, request->store);
    AUTO_JOB struct job latest = {0};
    AUTO_TEXTS struct texts problems = {0};
    store_latest_job(request->store, &latest, &problems);
    if (latest.runs.count == 0)
        return error_set(error, "no job %s in %s, and no other (see: perfq --help)", name,
                         request->store);
    return error_set(error, "no job %s in %s; the latest is %s (see: perfq jobs)", name,
                     request->store, job_latest_run(&latest)->job);
}

static int find_latest_job(struct request *request)
{
    store_latest_job(request->store, &request->job, &request->warnings);
    if (request->job.runs.count > 0)
        return 0;
    if (request->warnings.count > 0)
        return error_set(&request->error, "no job in %s can be read", request->store);
    return error_set(&request->error, "no jobs in %s; record one with: perfd-wrap PROGRAM",
                     request->store);
}

/* Whoever has PERFD_ENGINE from a login script may not know where a report has looked. */
static void note_unpushed(struct request *request, const char *name)
{
    char store[PATH_MAX];
    if (request->options.given & (OPTION_ENGINE | OPTION_USER) ||
        context_store(store, NULL, &(struct error){0}) < 0)
        return;
    AUTO_JOB struct job own = {0};
    AUTO_TEXTS struct texts problems = {0};
    if (name)
        store_find_job(store, name, &own, &problems);
    else
        store_latest_job(store, &own, &problems);
    const struct job *pushed = &request->job;
    if (own.runs.count == 0)
        return;
    const struct run *latest = job_latest_run(&own);
    if (pushed->runs.count == 0 || latest->start > job_latest_run(pushed)->start)
        texts_add(&request->notes,
                  "PERFD_ENGINE is set, and the engine lacks the latest run of job %s; read it "
                  "with --store %s",
                  latest->job, store);
}

static int find_in_engine(struct request *request, const char *name)
{
    const char *user = request->options.user;
    int number = remote_find_job(request->remote, name, user, &request->job, &request->error);
    if (number >= 0)
        note_unpushed(request, name);
    if (number < 0 || request->job.runs.count > 0)
        return number;
    return error_set(
        &request->error, "no job%s%s%s%s in %s that this account may see (see: perfq push)",
        name ? " " : "", name ? name : "", user ? " of " : "", user ? user : "", request->store);
}

int request_find_job(struct request *request, const char *name)
{
    struct job *job = &request->job;
    if (!name && !request->remote)
        return find_latest_job(request);
    int number = request->remote ? find_in_engine(request, name)
                                 : store_find_job(request->store, name, job, &request->warnings);
    if (number < 0)
        return -1;
    if (job->runs.count == 0)
        return no_such_job(request, name);
    if ((size_t)number > job->runs.count)
        return error_set(&request->error, "job %s has no run %d, only %zu (see: perfq jobs)",
                         job_latest_run(job)->job, number, job->runs.count);
    request->run = number > 0 ? &job->runs.items[number - 1] : NULL;
    return 0;
}

static void note_other_runs(struct request *request, const char *reason)
{
    const struct job *job = &request->job;
    AUTO_TEXTS struct texts others = {0};
    for (size_t i = 0; i < job->runs.count; i++) {
        const struct run *run = &job->runs.items[i];
        if (run != request->run)
            texts_add(&others, "%s.%d (%s)", run->job, run->number, run->program);
    }
    if (others.count == 0)
        return;
    AUTO_FREE char *names = texts_join(&others, ", ", MOST_RUNS_NAMED);
    texts_add(&request->notes, "this is %s.%d, the %s of %zu runs; --job also takes %s",
              request->run->job, request->run->number, reason, job->runs.count, names);
}

static int take_run(struct request *request, const struct run *run, const char *reason)
{
    request->run = run;
    note_other_runs(request, reason);
    return 0;
}

static int choose_run(struct request *request)
{
    const char *surrounding = context_job();
    const char *name = request->options.job ? request->options.job : surrounding;
    if (request_find_job(request, name) < 0)
        return -1;
    /* So far these are about other runs, and say nothing of this one's data. */
    texts_merge(&request->notes, &request->warnings);
    texts_clear(&request->warnings);
    if (request->run)
        return 0;
    for (size_t i = request->job.runs.count; request->prefers_running && i > 0; i--) {
        if (run_is_running(&request->job.runs.items[i - 1]))
            return take_run(request, &request->job.runs.items[i - 1], "latest running");
    }
    /* A job script asks about the step that it has just run. */
    if (request->prefers_running || (surrounding && strcmp(surrounding, name) == 0))
        return take_run(request, job_latest_run(&request->job), "latest");
    return take_run(request, job_longest_run(&request->job), "longest");
}

static const struct rank_set *selection(const struct request *request)
{
    return request->options.given & OPTION_RANK ? &request->options.ranks : NULL;
}

static int open_merge(struct request *request)
{
    struct merge_scope scope = {selection(request), request->side};
    if (request->remote && remote_mount(request->remote, request->run, scope, &request->error) < 0)
        return -1;
    request->merge =
        merge_create(request->run->directory, scope, &request->warnings, &request->error);
    return request->merge ? 0 : -1;
}

static int open_run(struct request *request)
{
    const struct options *options = &request->options;
    if (!options->engine && options_refuse(options, OPTION_USER, "a store", &request->error) < 0)
        return request_misused(request);
    if (request_open_source(request) < 0 || choose_run(request) < 0)
        return -1;
    const struct rank_set *ranks = selection(request);
    int64_t size = request->run->ranks_expected;
    if (ranks && ranks->ranges.items[0].first >= size) {
        error_set(&request->error, "no rank %" PRId64 " in job %s, whose last is %" PRId64,
                  ranks->ranges.items[0].first, request->run->job, size - 1);
        return request_misused(request);
    }
    return open_merge(request);
}

int request_query_failed(struct request *request, sqlite3_stmt *statement)
{
    return db_query_error(sqlite3_db_handle(statement), &request->error);
}

static int read_overhead(struct request *request)
{
    AUTO_STATEMENT sqlite3_stmt *row =
        merge_prepare(request->merge, sql_reports_overhead, &request->error);
    if (!row || merge_load(request->merge, &request->error) < 0)
        return -1;
    if (sqlite3_step(row) != SQLITE_ROW)
        return request_query_failed(request, row);
    request->status.overhead = overhead_from_row(row);
    *array_push(&request->notes) = overhead_text(&request->status.overhead);
    return 0;
}

/* Its queries use only tables that every load fills. */
static int read_status(struct request *request)
{
    AUTO_STATEMENT sqlite3_stmt *row =
        merge_prepare(request->merge, sql_reports_status, &request->error);
    AUTO_STATEMENT sqlite3_stmt *warning =
        merge_prepare(request->merge, sql_reports_incomplete, &request->error);
    if (!row || !warning)
        return -1;
    if (sqlite3_step(row) != SQLITE_ROW)
        return request_query_failed(request, row);
    free(request->status.command);
    free(request->status.estimates);
    request->status = (struct run_status){
        .overhead = request->status.overhead,
        .ranks_expected = sqlite3_column_int64(row, 0),
        .ranks_reported = sqlite3_column_int64(row, 1),
        .nodes = sqlite3_column_int64(row, 2),
        .has_mpi = sqlite3_column_int(row, 3),
        .command = must_strdup(row_text(row, 4)),
    };
    texts_remove(&request->warnings, &request->gaps);
    texts_clear(&request->gaps);
    int result;
    while ((result = sqlite3_step(warning)) == SQLITE_ROW) {
        texts_add_once(&request->gaps, row_text(warning, 0));
        if (sqlite3_column_int(warning, 1) == ESTIMATES_PLACE && !request->status.estimates)
            request->status.estimates = must_strdup(row_text(warning, 0));
    }
    texts_merge(&request->warnings, &request->gaps);
    return result == SQLITE_DONE ? 0 : request_query_failed(request, warning);
}

static int load(struct request *request)
{
    if (request_check_source(request, merge_load(request->merge, &request->error)) < 0)
        return -1;
    if (request->status.command)
        return 0;
    if (read_status(request) < 0)
        return -1;
    return request->options.given & OPTION_OVERHEAD ? read_overhead(request) : 0;
}

static sqlite3_stmt *query(struct request *request, const char *sql, bool from_user)
{
    if (!request->merge && open_run(request) < 0)
        return NULL;
    AUTO_STATEMENT sqlite3_stmt *statement = merge_prepare(request->merge, sql, &request->error);
    if (!statement) {
        request->misused = from_user;
        return NULL;
    }
    return load(request) < 0 ? NULL : TAKE(statement);
}

int request_open_run(struct request *request)
{
    return !request->merge && open_run(request) < 0 ? -1 : load(request);
}

struct walk *request_walk(struct request *request, struct walk_query query)
{
    if (!request->merge && open_run(request) < 0)
        return NULL;
    AUTO_WALK struct walk *walk = walk_create(request->merge, query, &request->error);
    return !walk || load(request) < 0 ? NULL : TAKE(walk);
}

int request_check_walk(struct request *request, const struct walk *walk)
{
    int passed_over = request_check_source(request, walk_check(walk, &request->error));
    return passed_over > 0 ? read_status(request) : passed_over;
}

int request_narrow(struct request *request, const int64_t *ranks, size_t count, char *narrowing)
{
    merge_destroy(TAKE(request->merge));
    for (size_t i = 0; i < count; i++)
        rank_set_add(&request->options.ranks, ranks[i], ranks[i]);
    rank_set_tidy(&request->options.ranks);
    request->options.given |= OPTION_RANK;
    request->narrowing = narrowing;
    return open_merge(request);
}

sqlite3_stmt *request_query(struct request *request, const char *sql)
{
    return query(request, sql, false);
}

sqlite3_stmt *request_user_query(struct request *request, const char *sql)
{
    return query(request, sql, true);
}

sqlite3_stmt *request_row(struct request *request, const char *sql)
{
    AUTO_STATEMENT sqlite3_stmt *row = request_query(request, sql);
    if (row && sqlite3_step(row) != SQLITE_ROW) {
        request_query_failed(request, row);
        return NULL;
    }
    return TAKE(row);
}

bool request_selects(const struct request *request, int64_t rank)
{
    return !selection(request) || rank_set_has(selection(request), rank);
}

bool request_lacks_detail(const struct request *request)
{
    return request->merge && merge_target(request->merge)->lacks_detail;
}

int request_need_detail(struct request *request)
{
    return request_lacks_detail(request)
               ? error_set(&request->error, "this is not in the totals, and a running node "
                                            "publishes its detail later (see: perfq timing)")
               : 0;
}

void request_clear(struct request *request)
{
    merge_destroy(request->merge);
    remote_destroy(request->remote);
    job_clear(&request->job);
    free(request->status.command);
    free(request->status.estimates);
    free(request->narrowing);
    texts_clear(&request->warnings);
    texts_clear(&request->gaps);
    texts_clear(&request->notes);
    options_clear(&request->options);
}
