#include <math.h>

#include "cli/perfq/fleet/fleet.h"
#include "cli/perfq/render/output.h"
#include "cli/perfq/report.h"
#include "cli/perfq/sorter.h"
#include "support/suggest.h"

#define HOUR_S 3600.0

enum {
    NAME,
    JOBS,
    NODE_HOURS,
    MPI_PERCENT,
    LOAD_BALANCE,
    BALANCE_PERCENT,
    MPI_HOURS,
    IMBALANCE_HOURS,
    RUNS,
    AVERAGE_ELAPSED,
    /* Only by node. */
    COMPARED_RUNS,
    SLOW_RUNS,
    RATIO,
    LAST_SLOW,
    COLUMN_TOTAL
};

static const struct column all_columns[COLUMN_TOTAL] = {
    [JOBS] = {"jobs", "Jobs", COLUMN_COUNT, IN_ALL},
    [NODE_HOURS] = {"node_hours", "Node hours", COLUMN_HOURS, IN_ALL},
    [MPI_PERCENT] = {"mpi_percent", "MPI", COLUMN_PERCENT, IN_ALL},
    [LOAD_BALANCE] = {"load_balance", "Load balance", COLUMN_MEASURE, IN_DATA},
    [BALANCE_PERCENT] = {"balance_percent", "Balance", COLUMN_PERCENT, IN_TABLE},
    [MPI_HOURS] = {"mpi_hours", "In MPI (h)", COLUMN_HOURS, IN_ALL | SPARE},
    [IMBALANCE_HOURS] = {"imbalance_hours", "Imbalance (h)", COLUMN_HOURS, IN_ALL | SPARE},
    [RUNS] = {"runs", "Runs", COLUMN_COUNT, IN_DATA},
    [AVERAGE_ELAPSED] = {"elapsed_avg_s", "A run (s)", COLUMN_SECONDS, IN_DATA},
    [COMPARED_RUNS] = {"compared_runs", "Compared", COLUMN_COUNT, IN_ALL},
    [SLOW_RUNS] = {"slow_runs", "Slow", COLUMN_COUNT, IN_ALL},
    [RATIO] = {"compute_ratio", "Ratio", COLUMN_MEASURE, IN_ALL},
    [LAST_SLOW] = {"last_slow", "Last slow", COLUMN_MOMENT, IN_ALL | IF_ANY | SPARE},
};

static const char *const by_words[] = {
    [FLEET_BY_PROGRAM] = "program",
    [FLEET_BY_USER] = "user",
    [FLEET_BY_NODE] = "node",
    [FLEET_BY_DAY] = "day",
    [FLEET_BY_WEEK] = "week",
    [FLEET_BY_MONTH] = "month",
    NULL,
};

static const char *const by_headings[] = {
    [FLEET_BY_PROGRAM] = "Program", [FLEET_BY_USER] = "User",    [FLEET_BY_NODE] = "Node",
    [FLEET_BY_DAY] = "Day",         [FLEET_BY_WEEK] = "Week of", [FLEET_BY_MONTH] = "Month of",
};

static struct listing lay_out(enum fleet_by by, struct column columns[COLUMN_TOTAL])
{
    memcpy(columns, all_columns, sizeof all_columns);
    columns[NAME] = (struct column){by_words[by], by_headings[by], COLUMN_TEXT, IN_ALL};
    struct listing listing = {
        .columns = {columns, COMPARED_RUNS},
        .table_rows = fleet_is_period(by) ? INT64_MAX : 30,
        .legend = "MPI and balance are of MPI runs, after their start-up. Imbalance is the wait "
                  "for the busiest rank, and mostly a part of the time in MPI. That time "
                  "includes estimates for tiny calls.",
    };
    if (fleet_is_period(by) || by == FLEET_BY_NODE)
        columns[MPI_HOURS].flags = columns[IMBALANCE_HOURS].flags = IN_DATA;
    if (fleet_is_period(by))
        columns[AVERAGE_ELAPSED].flags = IN_ALL | SPARE;
    if (by == FLEET_BY_NODE) {
        columns[MPI_PERCENT].flags |= SPARE;
        columns[BALANCE_PERCENT].flags = 0;
        listing.columns.count = COLUMN_TOTAL;
        listing.legend = "Compared: MPI runs that it shared with other nodes. Slow: those in which "
                         "it was. Ratio: its time to compute over the median node's, on average.";
    }
    return listing;
}

/* To ten digits, so that the order in which runs were added up does not show. */
static double rounded(double number)
{
    char text[32];
    snprintf(text, sizeof text, "%.9e", number);
    return strtod(text, NULL);
}

static struct cell quotient(double dividend, double divisor, bool is_measured)
{
    return is_measured ? cell_measured(rounded(dividend / divisor)) : cell_missing();
}

static bool add_row(struct sorter *sorter, const struct fleet_sums *sums)
{
    bool has_mpi = sums->run_s > 0, is_compared = sums->compared_runs > 0;
    const struct cell cells[COLUMN_TOTAL] = {
        [NAME] = cell_text(sums->name),
        [JOBS] = cell_integer(sums->jobs),
        [NODE_HOURS] = quotient(sums->node_s, HOUR_S, sums->timed_runs > 0),
        [MPI_PERCENT] = quotient(100 * sums->mpi_s, sums->run_s, has_mpi),
        [LOAD_BALANCE] = quotient(sums->balanced_s, sums->run_s, has_mpi),
        [BALANCE_PERCENT] = quotient(100 * sums->balanced_s, sums->run_s, has_mpi),
        [MPI_HOURS] = quotient(sums->mpi_s, HOUR_S, has_mpi),
        [IMBALANCE_HOURS] = quotient(sums->imbalance_s, HOUR_S, has_mpi),
        [RUNS] = cell_integer(sums->runs),
        [AVERAGE_ELAPSED] = quotient(sums->elapsed_s, (double)sums->timed_runs, true),
        [COMPARED_RUNS] = cell_integer(sums->compared_runs),
        [SLOW_RUNS] = is_compared ? cell_integer(sums->slow_runs) : cell_missing(),
        [RATIO] = quotient(sums->ratios, (double)sums->compared_runs, is_compared),
        [LAST_SLOW] = sums->slow_runs > 0 ? cell_real(sums->last_slow) : cell_missing(),
    };
    return sorter_add(sorter, cells);
}

/* Periods go by date; nodes that are slow most often come first; then most node hours. */
static int compare_groups(const void *left, const void *right, void *by)
{
    const struct fleet_sums *a = left, *b = right;
    if (a->slow_runs != b->slow_runs)
        return a->slow_runs > b->slow_runs ? -1 : 1;
    if (!fleet_is_period(*(enum fleet_by *)by) && a->node_s != b->node_s)
        return a->node_s > b->node_s ? -1 : 1;
    return strverscmp(a->name, b->name);
}

static double sort_groups(struct fleet *fleet)
{
    double node_s = 0;
    for (size_t i = 0; i < fleet->groups.count; i++) {
        node_s += fleet->groups.items[i].node_s;
        fleet->groups.items[i].node_s = rounded(fleet->groups.items[i].node_s);
    }
    if (fleet->groups.count > 1)
        qsort_r(fleet->groups.items, fleet->groups.count, sizeof *fleet->groups.items,
                compare_groups, &fleet->by);
    return node_s;
}

static void fleet_clear(struct fleet *fleet)
{
    for (size_t i = 0; i < fleet->groups.count; i++)
        free(fleet->groups.items[i].name);
    free(fleet->groups.items);
    free(fleet->source);
}

static int read_options(struct fleet *fleet, const struct options *options, struct error *error)
{
    int by = options->by ? suggest_or_find(error, "--by value", options->by, by_words) : 0;
    if (by < 0 || options_refuse(options, OPTION_JOB, "fleet", error) < 0)
        return -1;
    fleet->by = (enum fleet_by)by;
    return run_filter_read(&fleet->filter, options, error);
}

static int read_runs(struct fleet *fleet, struct request *request)
{
    return request->options.engine ? fleet_read_engine(fleet, &request->options, &request->error)
                                   : fleet_read_stores(fleet, request);
}

static int print(struct request *request)
{
    CLEANUP(fleet_clear) struct fleet fleet = {0};
    if (read_options(&fleet, &request->options, &request->error) < 0)
        return request_misused(request);
    struct column columns[COLUMN_TOTAL];
    const struct listing listing = lay_out(fleet.by, columns);
    AUTO_SORTER struct sorter sorter = {0};
    if (sorter_init(&sorter, request, &listing) < 0 || read_runs(&fleet, request) < 0)
        return -1;

    bool is_table = request->options.format == FORMAT_TABLE;
    double node_s = sort_groups(&fleet);
    if (fleet.groups.count == 0) {
        texts_add(&request->notes, "no finished runs in %s%s", fleet.source,
                  request->options.given & RUN_FILTER_OPTIONS ? " pass the filters" : "");
        if (is_table)
            return 0;
    }
    if (is_table) {
        output_line(STYLE_BOLD, "%s node hours in %s",
                    SPELL(cell_real(node_s / HOUR_S), COLUMN_HOURS), fleet.source);
        putchar('\n');
    }
    for (size_t i = 0; i < fleet.groups.count && add_row(&sorter, &fleet.groups.items[i]);)
        i++;
    return sorter_finish(&sorter);
}

const struct report report_fleet = {
    .name = "fleet",
    .purpose = "Across jobs: who takes the node hours, what is lost, slow nodes",
    .help = "It sums the finished runs of the store. Where the site has a store for each\n"
            "user, it takes all that you may read; --store can have such a path, with %u.\n"
            "With --engine it sums the runs there that your account may see.\n\n"
            "  --by WHAT         program (the default), user, node, day, week or "
            "month\n" RUN_FILTER_HELP "Examples:\n"
            "  perfq fleet --since 30d                    Who takes the node hours\n"
            "  perfq fleet --by user --sort mpi_hours     Who loses most to MPI\n"
            "  perfq fleet --by node                      Which nodes are often slow\n"
            "  perfq fleet --program lmp --by week        One program over time\n",
    .options = OPTIONS_OF_ROWS | OPTION_BY | RUN_FILTER_OPTIONS | OPTIONS_OF_ENGINE,
    .print = print,
};
