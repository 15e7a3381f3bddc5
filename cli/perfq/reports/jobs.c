#include "cli/perfq/engine/remote.h"
#include "cli/perfq/index/store_walk.h"
#include "cli/perfq/report.h"
#include "cli/perfq/run_filter.h"
#include "cli/perfq/sorter.h"
#include "sql/find/index_file.h"

/* A run. They are sorted here, since SQLite would take as long over it as finding them does. */
struct row {
    double start, elapsed_s;
    int64_t ranks, ranks_reported, nodes;
    size_t texts; /* where its job, program and user are, one after the other */
    const char *state;
    int number;
};

struct inventory {
    struct request *request;
    struct run_filter filter;
    size_t seen;
    ARRAY(struct row) rows;
    struct bytes texts;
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
    .columns = COLUMNS(columns),
    .table_rows = 30,
};

static bool is_wanted(const struct inventory *inventory, const struct run *run)
{
    const struct request *request = inventory->request;
    return (!request->run || run == request->run) && run_filter_passes(&inventory->filter, run);
}

static int take_run(const struct run *run, const struct fleet_figures *figures, void *context)
{
    (void)figures;
    struct inventory *inventory = context;
    inventory->seen++;
    if (!is_wanted(inventory, run))
        return 0;
    texts_merge(&inventory->request->warnings, &run->problems);
    *array_push(&inventory->rows) = (struct row){
        run->start, run->elapsed_s,         run->ranks_expected, run->ranks_reported,
        run->nodes, inventory->texts.count, run_state(run),      run->number,
    };
    const char *const texts[] = {run->job, run->program, run->user};
    for (size_t i = 0; i < LENGTH(texts); i++)
        bytes_add_text(&inventory->texts, texts[i]);
    return 0;
}

static int take_job(struct inventory *inventory)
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

static int take_all_jobs(struct inventory *inventory)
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

static int fill_runs(struct inventory *inventory)
{
    struct request *request = inventory->request;
    if (!request->options.job)
        return take_all_jobs(inventory);
    return request_find_job(request, request->options.job) < 0 ? -1 : take_job(inventory);
}

static void note_if_empty(const struct inventory *inventory)
{
    struct request *request = inventory->request;
    if (inventory->seen == 0)
        texts_add(&request->notes, "no jobs in %s", request->store);
    else if (inventory->rows.count == 0)
        texts_add(&request->notes, "the filters leave none of %zu run%s", inventory->seen,
                  plural((int64_t)inventory->seen));
}

static int compare_newest_first(const void *left, const void *right, void *texts)
{
    const struct row *a = left, *b = right;
    if (a->start != b->start)
        return a->start > b->start ? -1 : 1;
    int order = strcmp((char *)texts + a->texts, (char *)texts + b->texts);
    return order ? order : b->number - a->number;
}

static bool add_row(struct sorter *sorter, const struct row *row, const char *texts)
{
    const char *job = texts + row->texts, *program = strchr(job, '\0') + 1;
    int64_t missing = row->ranks - row->ranks_reported;
    const struct cell cells[LENGTH(columns)] = {
        cell_text(job),           cell_integer(row->number),
        cell_text(program),       cell_text(strchr(program, '\0') + 1),
        cell_real(row->start),    row->elapsed_s >= 0 ? cell_real(row->elapsed_s) : cell_missing(),
        cell_integer(row->ranks), missing > 0 ? cell_integer(missing) : cell_missing(),
        cell_integer(row->nodes), cell_text(row->state),
    };
    return sorter_add(sorter, cells);
}

static void inventory_free(struct inventory *inventory)
{
    free(inventory->rows.items);
    free(inventory->texts.items);
}

static int print(struct request *request)
{
    CLEANUP(inventory_free) struct inventory inventory = {.request = request};
    if (run_filter_read(&inventory.filter, &request->options, &request->error) < 0)
        return request_misused(request);
    AUTO_SORTER struct sorter sorter = {0};
    if (sorter_init(&sorter, request, &listing) < 0 || request_open_source(request) < 0 ||
        fill_runs(&inventory) < 0)
        return -1;
    note_if_empty(&inventory);
    struct row *rows = inventory.rows.items;
    size_t count = inventory.rows.count;
    if (count > 1)
        qsort_r(rows, count, sizeof *rows, compare_newest_first, inventory.texts.items);
    for (size_t i = 0; i < count && add_row(&sorter, &rows[i], inventory.texts.items);)
        i++;
    return sorter_finish(&sorter);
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
