#include "cli/perfq/report.h"
#include "cli/perfq/tree/rows.h"
#include "support/pattern.h"
#include "support/text.h"

static const struct column columns[] = {
    PATH_COLUMNS,
    {"name", "Routine", COLUMN_TEXT, IN_TABLE},
    {"called_from", "Called from", COLUMN_TEXT, IN_TABLE},
    {"calls", "Called", COLUMN_COUNT, IN_TABLE},
    {"excl_s", "Excl (s)", COLUMN_SECONDS, IN_TABLE},
    {"incl_s", "Incl (s)", COLUMN_SECONDS, IN_TABLE},
    {"percent", "Share", COLUMN_PERCENT, IN_TABLE | SPARE},
    ESTIMATED_COLUMN,
    {"site", "Call site", COLUMN_TEXT, IN_ALL},
};

static const struct listing listing = {
    .columns = COLUMNS(columns),
    .legend = "Calls and times are sums over ranks and threads. The nearest caller is the last.",
    .table_rows = 60,
};

static int downwards(double a, double b)
{
    return (a < b) - (a > b);
}

static int by_routine(const struct branch *a, const struct branch *b, const void *context)
{
    (void)context;
    if (a->routine == b->routine)
        return downwards(a->figures.incl_s, b->figures.incl_s);
    int order = downwards(a->routine->total.excl_s, b->routine->total.excl_s);
    return order ? order : a->routine->number < b->routine->number ? -1 : 1;
}

static int no_such_routine(struct request *request, const struct calls *calls)
{
    if (request_need_detail(request) < 0)
        return -1;
    const char *wanted = request->options.operand;
    AUTO_FREE const char **names = must_calloc(calls->routines.count + 1, sizeof *names);
    for (size_t i = 0; i < calls->routines.count; i++)
        names[i] = calls->routines.items[i]->name;
    const char *nearest = text_nearest(wanted, names, calls->routines.count);
    if (nearest)
        return error_set(&request->error, "no routine '%s' in this run; did you mean '%s'?", wanted,
                         nearest);
    return error_set(&request->error, "no routine '%s' in this run (see: perfq timing)", wanted);
}

static int print(struct request *request)
{
    AUTO_ROWS struct rows rows = {0};
    if (rows_open(&rows, request, &listing) < 0)
        return -1;
    const struct tree *tree = &rows.calls.tree;
    const char *wanted = request->options.operand;
    branch_order *order = rows_order(&rows);
    AUTO_FREE struct branch **sorted = tree_sorted(tree, order ? order : by_routine, &rows);
    size_t count = 0;
    for (size_t i = 0; i < tree->branches.count; i++) {
        if (!wanted || pattern_matches(wanted, sorted[i]->routine->name))
            sorted[count++] = sorted[i];
    }
    if (wanted && count == 0)
        return no_such_routine(request, &rows.calls);
    rows_print(&rows, sorted, count, 0);
    return 0;
}

const struct report report_callers = {
    .name = "callers",
    .operand = "[ROUTINE]",
    .purpose = "Each routine's time, by the chain of calls that led to it",
    .help = "Routines with most exclusive time come first. ROUTINE picks some by name, with\n"
            "* and ? as wildcards.\n\n"
            "  --sites           A row for each place that a routine is called from\n\n"
            "Examples:\n"
            "  perfq callers MPI_Send\n"
            "  perfq callers 'MPI_*' --sites --rank 0\n",
    .options = OPTIONS_OF_RUN | OPTIONS_OF_ROWS | OPTION_SITES,
    .print = print,
};
