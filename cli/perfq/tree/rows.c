#include "cli/perfq/tree/rows.h"

#include <string.h>
#include <sys/param.h>

#include "cli/perfq/headline.h"
#include "support/suggest.h"

/* A deeper row is indented no further, and says its depth instead. */
#define DEEPEST_INDENT 32
#define MOST_CALLERS_NAMED 6

enum field {
    PATH,
    OUTLINE,
    HIERARCHY,
    CALLED_FROM,
    NAME,
    GROUP,
    SITE,
    DEPTH,
    CALLS,
    RECURSE,
    BYTES,
    EXCL,
    INCL,
    MIN_CALL,
    MAX_CALL,
    PERCENT,
    PARENTS,
    REPEAT,
    ESTIMATED,
    FIELDS /* and from here on, those of counters */
};

static const char *const field_names[FIELDS + 1] = {
    [PATH] = "path",           [OUTLINE] = "outline",
    [HIERARCHY] = "hierarchy", [CALLED_FROM] = "called_from",
    [NAME] = "name",           [GROUP] = "group",
    [SITE] = "site",           [DEPTH] = "depth",
    [CALLS] = "calls",         [RECURSE] = "recurse",
    [BYTES] = "bytes",         [EXCL] = "excl_s",
    [INCL] = "incl_s",         [MIN_CALL] = "min_s",
    [MAX_CALL] = "max_s",      [PERCENT] = "percent",
    [PARENTS] = "parents",     [REPEAT] = "repeat",
    [ESTIMATED] = "estimated",
};

static char *indented(const struct branch *branch, const char *before, const char *indent,
                      const char *after)
{
    char margin[DEEPEST_INDENT * sizeof " . "] = "", *end = margin;
    for (int64_t level = 0; level < MIN(branch->depth, DEEPEST_INDENT); level++)
        end = stpcpy(end, indent);
    const char *name = branch->routine->name;
    if (branch->depth <= DEEPEST_INDENT)
        return must_format("%s%s%s%s", before, margin, name, after);
    return must_format("%s%s[%s] %s%s", before, margin,
                       SPELL(cell_integer(branch->depth), COLUMN_ID), name, after);
}

static char *called_from(const struct branch *branch)
{
    if (!branch->parent)
        return must_strdup("");
    char *text = must_strdup(branch->parent->routine->name);
    const struct branch *caller = branch->parent->parent;
    for (int named = 1; caller && named <= MOST_CALLERS_NAMED; named++, caller = caller->parent) {
        AUTO_FREE char *nearer = text;
        text = must_format("%s > %s", named < MOST_CALLERS_NAMED ? caller->routine->name : "…",
                           nearer);
    }
    return text;
}

/* NULL for a field whose text need not be composed. */
static char *compose(const struct branch *branch, enum field field)
{
    switch (field) {
    case PATH:
        return branch_path(branch);
    case OUTLINE:
        return indented(branch, branch->routine->parents > 1 ? "* " : "  ", "  ", "");
    case HIERARCHY:
        return indented(branch, "", " . ", branch->repeat ? " (+)" : "");
    case CALLED_FROM:
        return called_from(branch);
    default:
        return NULL;
    }
}

/* A composed field gives the name, which is what it is sorted by. */
static struct cell cell_of(const struct rows *rows, const struct branch *branch, enum field field,
                           struct amount *room)
{
    const struct figures *figures = &branch->figures;
    if (field >= FIELDS)
        return counted_cell(&rows->counted, field - FIELDS, figures->counts, room);
    switch (field) {
    case GROUP:
        return cell_text(branch->routine->group);
    case SITE:
        return cell_text(branch->site);
    case DEPTH:
        return cell_integer(branch->depth);
    case CALLS:
        return cell_wide(&figures->calls);
    case RECURSE:
        return cell_wide(&figures->recurse);
    case BYTES:
        return cell_wide(&figures->bytes);
    case EXCL:
        return cell_real(figures->excl_s);
    case INCL:
        return cell_real(figures->incl_s);
    case MIN_CALL:
        return cell_measured(figures->min_s);
    case MAX_CALL:
        return cell_measured(figures->max_s);
    case PERCENT:
        return cell_measured(100 * figures->incl_s / rows->calls.elapsed_s);
    case PARENTS:
        return cell_integer(branch->routine->parents);
    case ESTIMATED:
        return cell_integer(figures->estimated);
    case REPEAT:
        return cell_integer(branch->repeat);
    default:
        return cell_text(branch->routine->name);
    }
}

static int find_fields(struct rows *rows, struct error *error)
{
    struct columns columns = rows->listing.columns;
    rows->fields = must_calloc(columns.count, sizeof *rows->fields);
    size_t own = columns.count - rows->counted.sources.count;
    for (size_t i = 0; i < columns.count; i++) {
        rows->fields[i] =
            i >= own ? FIELDS + (int)(i - own)
                     : suggest_or_find(error, "column", columns.items[i].name, field_names);
        if (rows->fields[i] < 0)
            return -1;
    }
    return 0;
}

/* Their names come from the run, so it is read before --sort and --columns can be checked. */
static int add_counters(struct rows *rows, struct request *request)
{
    if (counted_open(&rows->counted, request, &rows->listing.columns) < 0)
        return -1;
    if (rows->counted.sources.count > 0) {
        rows->calls.measures = &rows->counted.measures;
        rows->listing.mark = "~ has estimated counts or times";
    }
    return 0;
}

int rows_open(struct rows *rows, struct request *request, const struct listing *listing)
{
    const struct options *options = &request->options;
    rows->listing = *listing;
    struct columns *columns = &rows->listing.columns;
    if (strcmp(columns->items[columns->count - 1].name, "site") == 0)
        columns->count -= !(options->given & OPTION_SITES);
    if (rows->wants_counters && add_counters(rows, request) < 0)
        return -1;
    if (options->sort && columns_read_sort(*columns, options->sort, &rows->sort, &request->error))
        return request_misused(request);
    if (find_fields(rows, &request->error) < 0 ||
        lister_init(&rows->lister, request, &rows->listing) < 0)
        return -1;
    if (calls_read(&rows->calls, request) < 0)
        return -1;
    counted_warn_of_gaps(&rows->counted, &rows->calls.tree, request);
    return 0;
}

static int by_column(const struct branch *a, const struct branch *b, const void *context)
{
    const struct rows *rows = context;
    enum field field = (enum field)rows->fields[rows->sort.column];
    struct amount rooms[2];
    return cell_compare(cell_of(rows, a, field, &rooms[0]), cell_of(rows, b, field, &rooms[1]),
                        rows->sort.downwards);
}

branch_order *rows_order(const struct rows *rows)
{
    return rows->lister.request->options.sort ? by_column : NULL;
}

/* Only what is shown is composed: the paths of a deep tree are most of the work. */
static bool add_row(const struct rows *rows, const struct branch *branch, struct cell *cells,
                    struct amount *rooms)
{
    AUTO_TEXTS struct texts composed = {0};
    for (size_t i = 0; i < rows->listing.columns.count; i++) {
        enum field field = (enum field)rows->fields[i];
        char *text = renderer_shows(rows->lister.renderer, i) ? compose(branch, field) : NULL;
        cells[i] = text ? cell_text(*array_push(&composed) = text)
                        : cell_of(rows, branch, field, &rooms[i]);
    }
    return renderer_add(rows->lister.renderer, cells);
}

void rows_print(struct rows *rows, struct branch *const *branches, size_t count, size_t left_out)
{
    struct lister *lister = &rows->lister;
    if (lister->request->options.format == FORMAT_TABLE)
        headline_print(lister->request);
    AUTO_FREE struct cell *cells = must_calloc(rows->listing.columns.count, sizeof *cells);
    AUTO_FREE struct amount *rooms = must_calloc(rows->listing.columns.count, sizeof *rooms);
    size_t shown = MIN(count, (size_t)lister->limit);
    for (size_t i = 0; i < shown && add_row(rows, branches[i], cells, rooms);)
        i++;
    renderer_leave_out(lister->renderer, (int64_t)(count - shown + left_out));
    lister_finish(lister, NULL);
    if (lister->request->options.format == FORMAT_TABLE && !lister->request->options.columns)
        counted_print_legend(&rows->counted);
}

void rows_clear(struct rows *rows)
{
    lister_clear(&rows->lister);
    calls_clear(&rows->calls);
    counted_clear(&rows->counted);
    free(rows->fields);
}
