#include "cli/perfq/counts/by_metric.h"

#include <math.h>

#include "cli/perfq/counts/pick.h"
#include "cli/perfq/counts/subjects.h"
#include "cli/perfq/headline.h"
#include "cli/perfq/render/output.h"
#include "cli/perfq/sorter.h"

/* The columns keep the names that they have for time, so that one script reads either. */
static const struct column job_columns[] = {
    {"name", "Routine", COLUMN_TEXT, IN_ALL},
    {"group", "Group", COLUMN_TEXT, IN_DATA},
    {"ranks", "Ranks", COLUMN_COUNT, IN_ALL},
    {"calls", "Calls", COLUMN_COUNT, IN_ALL},
    {"excl_percent", "Share", COLUMN_PERCENT, IN_TABLE | SPARE | IF_ANY},
    {"excl_avg_s", "Excl", COLUMN_MEASURE, IN_ALL},
    {"excl_maxdiff_s", "± diff", COLUMN_MEASURE, IN_ALL | SPARE},
    {"excl_min_s", "Excl min", COLUMN_MEASURE, IN_DATA},
    {"excl_max_s", "Excl max", COLUMN_MEASURE, IN_DATA},
    {"incl_avg_s", "Incl", COLUMN_MEASURE, IN_ALL},
    {"incl_maxdiff_s", "± diff", COLUMN_MEASURE, IN_ALL | SPARE},
    {"incl_min_s", "Incl min", COLUMN_MEASURE, IN_DATA},
    {"incl_max_s", "Incl max", COLUMN_MEASURE, IN_DATA},
    {"bytes", "Bytes", COLUMN_BYTES, IN_DATA},
    {"event", "Event", COLUMN_TEXT, IN_DATA},
    ESTIMATED_COLUMN,
};

/* A table has TAU's columns, in TAU's order. */
/* clang-format off */
#define PROFILE_COLUMNS                                                          \
    {"name", "Routine", COLUMN_TEXT, IN_ALL},                                    \
    {"group", "Group", COLUMN_TEXT, IN_DATA},                                    \
    {"percent", "%Total", COLUMN_PERCENT, IN_ALL | IF_ANY},                      \
    {"excl_s", "Excl", COLUMN_MEASURE, IN_TABLE},                                \
    {"incl_s", "Incl", COLUMN_MEASURE, IN_TABLE},                                \
    {"calls", "Calls", COLUMN_COUNT, IN_ALL},                                    \
    {"subrs", "Subrs", COLUMN_COUNT, IN_ALL | SPARE},                            \
    {"excl_s", "Excl", COLUMN_MEASURE, IN_DATA},                                 \
    {"incl_s", "Incl", COLUMN_MEASURE, IN_DATA},                                 \
    {"incl_per_call_s", "Per call", COLUMN_MEASURE, IN_ALL | SPARE | IF_ANY},    \
    {"bytes", "Bytes", COLUMN_BYTES, IN_DATA},                                   \
    {"event", "Event", COLUMN_TEXT, IN_DATA},                                    \
    ESTIMATED_COLUMN
/* clang-format on */

static const struct column rank_columns[] = {
    {"rank", "Rank", COLUMN_ID, IN_ALL | SECTIONS},
    PROFILE_COLUMNS,
};

static const struct column thread_columns[] = {
    {"rank", "Rank", COLUMN_ID, IN_ALL | SECTIONS},
    {"thread", "Thread", COLUMN_ID, IN_ALL | SECTIONS},
    PROFILE_COLUMNS,
};

#define MARK "~ has estimated counts"

static const struct listing listings[] = {
    [BY_JOB] = {.columns = COLUMNS(job_columns),
                .mark = MARK,
                .legend = "Counts are averages over the ranks that counted the routine, ± the "
                          "furthest rank. A metric is worked out from their sums."},
    [BY_RANK] = {.columns = COLUMNS(rank_columns), .mark = MARK},
    [BY_THREAD] = {.columns = COLUMNS(thread_columns), .mark = MARK},
};

/* Of one routine's ranks. They point into nothing, so they can be moved. */
struct extremes {
    struct amount least[EXTENTS], most[EXTENTS];
};

struct row {
    const struct counted_routine *routine;
    struct amount amounts[EXTENTS];
    double weight;
};

struct state {
    struct sorter *sorter;
    const struct measure *measure;
    enum breakdown breakdown;
    struct profile *job;
    ARRAY(struct extremes) extremes; /* by the number of a routine in `job` */
};

bool by_metric_is_wanted(const struct options *options)
{
    return options->metric && !catalogue_is_time(options->metric);
}

static int heaviest_first(const void *left, const void *right)
{
    const struct row *a = left, *b = right;
    if (a->routine->thread != b->routine->thread)
        return a->routine->thread < b->routine->thread ? -1 : 1;
    int order = cell_compare(cell_measured(a->weight), cell_measured(b->weight), true);
    return order ? order : strcmp(a->routine->name, b->routine->name);
}

static double average(const struct amount *amount)
{
    return amount->way && !amount->way->formula ? amount->value / fmax((double)amount->ranks, 1)
                                                : amount->value;
}

/* The caller frees them. */
static struct row *sorted_rows(const struct profile *profile, const struct measure *measure,
                               enum extent by)
{
    struct row *rows = must_calloc(profile->routines.count, sizeof *rows);
    for (size_t i = 0; i < profile->routines.count; i++) {
        rows[i].routine = profile->routines.items[i];
        for (int extent = 0; extent < EXTENTS; extent++)
            rows[i].amounts[extent] = sums_amount(&rows[i].routine->sums, measure, extent);
        rows[i].weight = average(&rows[i].amounts[by]);
    }
    qsort(rows, profile->routines.count, sizeof *rows, heaviest_first);
    return rows;
}

/* Missing for a metric, which is no amount that can be shared out. */
static struct cell share(const struct state *state, double part, double whole)
{
    return cell_measured(state->measure->is_metric || whole == 0 ? NAN : part / whole);
}

/* All that the rows of the first one's thread counted; of a rank, if threads are not apart. */
static double whole_of(const struct row *first, const struct row *end)
{
    double whole = 0;
    for (const struct row *row = first; row < end && row->routine->thread == first->routine->thread;
         row++)
        whole += row->amounts[EXCLUSIVE].way ? row->amounts[EXCLUSIVE].value : 0;
    return whole;
}

static bool add_profile(struct profile *profile, void *context)
{
    const struct state *state = context;
    AUTO_FREE struct row *rows = sorted_rows(profile, state->measure, INCLUSIVE);
    double whole = 0;
    for (const struct row *row = rows, *end = rows + profile->routines.count; row < end; row++) {
        const struct counted_routine *routine = row->routine;
        const struct amount *incl = &row->amounts[INCLUSIVE], *excl = &row->amounts[EXCLUSIVE];
        if (row == rows || row[-1].routine->thread != routine->thread)
            whole = whole_of(row, end);
        struct cell cells[] = {
            cell_integer(profile->rank),
            cell_integer(state->breakdown == BY_THREAD ? routine->thread : profile->rank),
            cell_text(routine->name),
            cell_text(routine->group),
            share(state, 100 * incl->value, whole),
            amount_cell(excl),
            amount_cell(incl),
            cell_wide(&routine->calls),
            cell_wide(&routine->subrs),
            amount_cell(excl),
            amount_cell(incl),
            share(state, incl->value, (double)routine->calls),
            cell_wide(&routine->bytes),
            cell_text(state->measure->name),
            cell_integer(incl->is_estimated),
        };
        if (!sorter_add(state->sorter, cells + (BY_THREAD - state->breakdown)))
            return false;
    }
    return true;
}

static bool merge_profile(struct profile *profile, void *context)
{
    struct state *state = context;
    for (size_t i = 0; i < profile->routines.count; i++) {
        const struct counted_routine *routine = profile->routines.items[i];
        size_t number = profile_merge(state->job, routine)->number;
        if (number == state->extremes.count) {
            const struct amount none = {.value = NAN};
            *array_push(&state->extremes) = (struct extremes){{none, none}, {none, none}};
        }
        struct extremes *extremes = &state->extremes.items[number];
        for (int extent = 0; extent < EXTENTS; extent++) {
            struct amount amount = sums_amount(&routine->sums, state->measure, extent);
            struct amount *least = &extremes->least[extent], *most = &extremes->most[extent];
            if (isnan(least->value) || amount.value < least->value)
                *least = amount;
            if (isnan(most->value) || amount.value > most->value)
                *most = amount;
        }
    }
    return true;
}

static struct cell *put_spread(struct cell *cells, const struct row *row,
                               const struct extremes *extremes, enum extent extent)
{
    const struct amount *least = &extremes->least[extent], *most = &extremes->most[extent];
    double mean = average(&row->amounts[extent]);
    *cells++ = cell_measured(mean);
    *cells++ = cell_measured(fmax(most->value - mean, mean - least->value));
    *cells++ = amount_cell(least);
    *cells++ = amount_cell(most);
    return cells;
}

static void add_job(const struct state *state)
{
    AUTO_FREE struct row *rows = sorted_rows(state->job, state->measure, EXCLUSIVE);
    const struct row *end = rows + state->extremes.count;
    double whole = whole_of(rows, end);
    for (const struct row *row = rows; row < end; row++) {
        const struct counted_routine *routine = row->routine;
        const struct amount *excl = &row->amounts[EXCLUSIVE];
        const struct extremes *extremes = &state->extremes.items[routine->number];
        struct cell cells[LENGTH(job_columns)], *at = cells;
        *at++ = cell_text(routine->name);
        *at++ = cell_text(routine->group);
        *at++ = cell_integer(excl->ranks);
        *at++ = cell_wide(&routine->calls);
        *at++ = share(state, 100 * excl->value, whole);
        at = put_spread(put_spread(at, row, extremes, EXCLUSIVE), row, extremes, INCLUSIVE);
        *at++ = cell_wide(&routine->bytes);
        *at++ = cell_text(state->measure->name);
        *at = cell_integer(excl->is_estimated);
        if (!sorter_add(state->sorter, cells))
            return;
    }
}

int by_metric_print(struct request *request)
{
    AUTO_SORTER struct sorter sorter = {0};
    AUTO_MEASURES struct measures measures = {0};
    AUTO_PROFILE struct profile job = {0};
    struct state state = {.sorter = &sorter, .job = &job};
    if (subjects_breakdown(request, &state.breakdown) < 0 ||
        sorter_init(&sorter, request, &listings[state.breakdown]) < 0 ||
        (state.breakdown != BY_JOB && outliers_choose_ranks(request, &ranks_by_mpi_time) < 0) ||
        measures_read(&measures, request) < 0 ||
        !(state.measure = pick_measure(&measures, request)))
        return -1;
    if (request->options.format == FORMAT_TABLE) {
        headline_print(request);
        const char *meaning = state.measure->meaning;
        output_line(STYLE_BOLD, "%s%s%s", state.measure->name, meaning ? ": " : "",
                    meaning ? meaning : "");
    }
    int result = profile_each_rank(request, &measures, state.breakdown == BY_THREAD,
                                   state.breakdown == BY_JOB ? merge_profile : add_profile, &state);
    if (result == 0) {
        add_job(&state);
        result = sorter_finish(&sorter);
    }
    free(state.extremes.items);
    return result;
}
