#include <math.h>

#include "cli/perfq/report.h"
#include "cli/perfq/tree/rows.h"
#include "cli/perfq/tree/shapes.h"
#include "support/suggest.h"
#include "support/text.h"

#define FULL_TREE (MOST_FREQUENT + 1)

static const char *const tree_words[] = {
    [FIRST_PARENT] = "first_parent",
    [LAST_PARENT] = "last_parent",
    [MOST_FREQUENT] = "most_frequent",
    [FULL_TREE] = "full_tree",
    NULL,
};

/* A table has GPTL's columns, in GPTL's order. */
static const struct column columns[] = {
    PATH_COLUMNS,
    {"outline", "  Routine", COLUMN_TEXT, IN_TABLE | INDENTED},
    {"calls", "Called", COLUMN_COUNT, IN_TABLE},
    {"recurse", "Recurse", COLUMN_COUNT, IN_TABLE},
    {"incl_s", "Wallclock (s)", COLUMN_SECONDS, IN_TABLE},
    {"max_s", "Max", COLUMN_DURATION, IN_TABLE},
    {"min_s", "Min", COLUMN_DURATION, IN_TABLE},
    {"percent", "Share", COLUMN_PERCENT, IN_TABLE | SPARE},
    {"excl_s", "Excl (s)", COLUMN_SECONDS, IN_TABLE | SPARE},
    ESTIMATED_COLUMN,
    {"site", "Call site", COLUMN_TEXT, IN_ALL},
};

static const struct column name_columns[] = {
    {"path", "Path", COLUMN_TEXT, IN_DATA},
    {"name", "Routine", COLUMN_TEXT, IN_DATA},
    {"depth", "Depth", COLUMN_ID, IN_DATA},
    {"repeat", "Repeat", COLUMN_FLAG, IN_DATA},
    {"group", "Group", COLUMN_TEXT, 0},
    {"hierarchy", "Call hierarchy", COLUMN_TEXT, IN_TABLE | INDENTED},
};

#define SUMS "Calls and times are sums over ranks and threads; Max and Min are single calls. "

static const struct listing by_path = {
    .columns = COLUMNS(columns),
    .legend = SUMS "A routine with * has several parents, and a row beneath each.",
};

static const struct listing by_routine = {
    .columns = COLUMNS(columns),
    .legend = SUMS "A routine with * has several parents; its one row has the calls from all.",
};

static const struct listing names = {
    .columns = COLUMNS(name_columns),
    .legend = "A routine with (+) is a repeat: what it calls is listed further up.",
};

struct choices {
    bool names_only;
    int tree;
    long depth;
};

static int read_choices(struct choices *choices, const struct options *options, struct error *error)
{
    *choices = (struct choices){options->given & OPTION_NAMES_ONLY, FULL_TREE, LONG_MAX};
    if (options->depth && !text_to_long(options->depth, 0, LONG_MAX, &choices->depth))
        return error_set(error, "--depth takes a number of levels, not '%s'", options->depth);
    if (choices->names_only)
        return options_refuse(options, OPTION_TREE | OPTION_SITES | OPTION_SORT, "--names-only",
                              error);
    if (options->tree)
        choices->tree = suggest_or_find(error, "--tree value", options->tree, tree_words);
    if (choices->tree < 0)
        return -1;
    return choices->tree == FULL_TREE ? 0
                                      : options_refuse(options, OPTION_SITES, options->tree, error);
}

static int heaviest_first(const struct branch *a, const struct branch *b, const void *context)
{
    const double *weights = context;
    return (weights[a->number] < weights[b->number]) - (weights[a->number] > weights[b->number]);
}

/* By number, the `limit` branches with most time. None outweighs its parent, so they are a tree.
 * The first rows instead would be one corner of a large tree. */
static bool *choose_heaviest(const struct tree *tree, int64_t limit, long depth)
{
    size_t count = tree->branches.count;
    AUTO_FREE double *weights = must_calloc(count + 1, sizeof *weights);
    for (size_t i = 0; i < count; i++) {
        const struct branch *branch = tree->branches.items[i];
        double ceiling = branch->parent ? weights[branch->parent->number] : INFINITY;
        weights[i] = fmin(branch->figures.incl_s, ceiling);
    }
    AUTO_FREE struct branch **sorted = tree_sorted(tree, heaviest_first, weights);
    bool *chosen = must_calloc(count + 1, sizeof *chosen);
    for (size_t i = 0; i < count && limit > 0; i++)
        limit -= chosen[sorted[i]->number] = sorted[i]->depth <= depth;
    return chosen;
}

static void print_tree(struct rows *rows, const struct tree *tree, const struct choices *choices)
{
    /* A repeat refers to an earlier row, so the hierarchy is cut at its end. */
    int64_t limit = choices->names_only ? INT64_MAX : rows->lister.limit;
    AUTO_FREE bool *chosen = choose_heaviest(tree, limit, choices->depth);
    AUTO_FREE struct branch **outline = tree_outline(tree, rows_order(rows), rows);
    size_t shown = 0, left_out = 0;
    for (size_t i = 0; i < tree->branches.count; i++) {
        if (chosen[outline[i]->number])
            outline[shown++] = outline[i];
        else
            left_out += outline[i]->depth <= choices->depth;
    }
    rows_print(rows, outline, shown, left_out);
}

static int print(struct request *request)
{
    struct choices choices;
    if (read_choices(&choices, &request->options, &request->error) < 0)
        return request_misused(request);
    const struct listing *listing = choices.tree == FULL_TREE ? &by_path : &by_routine;
    AUTO_ROWS struct rows rows = {.wants_counters = !choices.names_only};
    if (rows_open(&rows, request, choices.names_only ? &names : listing) < 0)
        return -1;
    AUTO_TREE struct tree shaped = {0};
    if (choices.names_only)
        shape_hierarchy(&shaped, &rows.calls);
    else if (choices.tree != FULL_TREE)
        shape_by_parent(&shaped, &rows.calls, (enum parent_rule)choices.tree);
    print_tree(&rows, shaped.branches.count ? &shaped : &rows.calls.tree, &choices);
    return 0;
}

const struct report report_calltree = {
    .name = "calltree",
    .purpose = "Calls and time as a tree, from the program down",
    .help = "Routines are in the order of their first calls, unless --sort orders siblings.\n"
            "--limit keeps the rows with most time. After perfd-wrap -c, each event has the\n"
            "columns EVENT, EVENT_per_s and EVENT_excl, and each derived metric has its own.\n\n"
            "  --tree METHOD     full_tree, the default, has a row for each path. The others\n"
            "                    show a routine once, beneath its most_frequent,\n"
            "                    first_parent or last_parent caller\n"
            "  --names-only      The call hierarchy alone, with (+) for a repeat\n"
            "  --depth N         Only N levels beneath the program\n"
            "  --sites           A row for each place that a routine is called from\n\n"
            "Examples:\n"
            "  perfq calltree --rank 0 --tree most_frequent\n"
            "  perfq calltree --sort incl_s --limit 30\n",
    .options = OPTIONS_OF_RUN | OPTIONS_OF_ROWS | OPTION_TREE | OPTION_NAMES_ONLY | OPTION_DEPTH |
               OPTION_SITES,
    .print = print,
};
