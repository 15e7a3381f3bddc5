#include "cli/perfq/counts/notes.h"
#include "cli/perfq/counts/screen.h"
#include "cli/perfq/headline.h"
#include "cli/perfq/render/output.h"
#include "cli/perfq/report.h"
#include "cli/perfq/sorter.h"

/* clang-format off */
#define VALUE_COLUMNS                                                        \
    {"name", "Routine", COLUMN_TEXT, IN_ALL},                                \
    {"event", "Event", COLUMN_TEXT, IN_ALL},                                 \
    {"value", "Value", COLUMN_MEASURE, IN_ALL},                              \
    {"note", "Note", COLUMN_TEXT, IN_DATA},                                  \
    {"kind", "Kind", COLUMN_TEXT, IN_DATA},                                  \
    {"group", "Group", COLUMN_TEXT, IN_DATA},                                \
    {"excl", "Exclusive", COLUMN_MEASURE, IN_ALL | SPARE | IF_ANY},          \
    {"per_second", "Per second", COLUMN_MEASURE, IN_ALL | SPARE | IF_ANY},   \
    {"ranks", "Ranks", COLUMN_COUNT, IN_DATA},                               \
    {"estimated", "Estimated", COLUMN_FLAG, IN_DATA},                        \
    {"note", "Note", COLUMN_TEXT, IN_TABLE | IF_ANY}
/* clang-format on */

static const struct column job_columns[] = {VALUE_COLUMNS};
static const struct column rank_columns[] = {{"rank", "Rank", COLUMN_ID, IN_ALL}, VALUE_COLUMNS};
static const struct column thread_columns[] = {
    {"rank", "Rank", COLUMN_ID, IN_ALL},
    {"thread", "Thread", COLUMN_ID, IN_ALL},
    VALUE_COLUMNS,
};

static const struct listing listings[] = {
    [BY_JOB] = {.columns = COLUMNS(job_columns)},
    [BY_RANK] = {.columns = COLUMNS(rank_columns)},
    [BY_THREAD] = {.columns = COLUMNS(thread_columns)},
};

struct values {
    struct sorter *sorter;
    const struct measures *measures;
    enum breakdown breakdown;
};

static bool add_value(const struct values *values, const struct subject *subject,
                      const struct measure *measure)
{
    struct amount incl = sums_amount(subject->sums, measure, INCLUSIVE);
    struct amount excl = sums_amount(subject->sums, measure, EXCLUSIVE);
    AUTO_FREE char *note =
        notes_explain(values->measures, subject->reasons, subject->sums, measure, &incl);
    struct cell cells[] = {
        cell_integer(subject->rank),
        subject->thread == NO_THREAD ? cell_missing() : cell_integer(subject->thread),
        cell_text(subject->name),
        cell_text(measure->name),
        amount_cell(&incl),
        cell_text(note),
        cell_text(measure->is_metric ? "metric" : "event"),
        cell_text(subject->group),
        subject->is_process ? cell_missing() : amount_cell(&excl),
        amount_rate(&incl),
        cell_integer(incl.ranks),
        cell_integer(incl.is_estimated),
        cell_text(note),
    };
    if (values->breakdown == BY_RANK)
        cells[1] = cells[0];
    return sorter_add(values->sorter, cells + (BY_THREAD - values->breakdown));
}

static bool add_values(const struct subject *subject, void *context)
{
    const struct values *values = context;
    for (size_t i = 0; i < values->measures->all.count; i++) {
        const struct measure *measure = &values->measures->all.items[i];
        if (subject_has(subject, measure) && !add_value(values, subject, measure))
            return false;
    }
    return true;
}

static int print(struct request *request)
{
    const struct options *options = &request->options;
    enum breakdown breakdown;
    AUTO_SORTER struct sorter sorter = {0};
    AUTO_MEASURES struct measures measures = {0};
    if (subjects_breakdown(request, &breakdown) < 0 ||
        sorter_init(&sorter, request, &listings[breakdown]) < 0 ||
        (breakdown != BY_JOB && outliers_choose_ranks(request, &ranks_by_mpi_time) < 0) ||
        measures_read(&measures, request) < 0)
        return -1;
    if (measures.event_count == 0)
        texts_add(&request->notes, "nothing was counted in this run (see: perfd-wrap -c)");
    else if (breakdown == BY_THREAD && !measures.in_paths)
        texts_add(&request->notes, "only whole processes were counted; for threads and routines, "
                                   "run the program with: perfd-wrap -c LIST");

    bool is_table = options->format == FORMAT_TABLE;
    if (is_table)
        headline_print(request);
    if (is_table && !options->sort && !options->columns)
        return measures.event_count ? screen_print(request, &measures, breakdown) : 0;
    struct values values = {&sorter, &measures, breakdown};
    if (subjects_each(request, &measures, breakdown, add_values, &values) < 0)
        return -1;
    if (sorter_finish(&sorter) < 0)
        return -1;
    if (is_table && !options->columns)
        screen_print_meanings(&measures);
    return 0;
}

const struct report report_counters = {
    .name = "counters",
    .purpose = "Counts and derived metrics, in all and for each routine",
    .help = "Counts are inclusive, and summed over ranks. A metric is worked out from those\n"
            "sums. Routines have counts if the job ran with perfd-wrap -c. CSV, JSON, --sort\n"
            "and --columns give a row for each value; its note says why it is missing,\n"
            "partial or estimated.\n\n"
            "  --by rank         Each rank's own counts\n"
            "  --by thread       Each thread's\n\n"
            "Examples:\n"
            "  mpirun perfd-wrap -c cache,IPC ./app && perfq counters\n"
            "  perfq counters --by rank --format csv\n",
    .options = OPTIONS_OF_ENGINE | OPTIONS_OF_RUN | OPTIONS_OF_ROWS | OPTION_BY,
    .print = print,
};
