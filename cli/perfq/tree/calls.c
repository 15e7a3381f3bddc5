#include "cli/perfq/tree/calls.h"

#include <math.h>
#include <string.h>

#include "cli/perfq/counts/cursor.h"
#include "sql/read/node.h"
#include "sql/reports/report_sql.h"
#include "support/map.h"

/* The columns of paths.sql. */
enum {
    RANK,
    THREAD,
    PATH,
    PARENT,
    NAME,
    GROUP,
    SITE,
    OUTERMOST,
    CALLS,
    RECURSE,
    BYTES,
    EXCL,
    INCL,
    MIN,
    MAX,
    ESTIMATED,
    FORKED_FROM
};

struct reader {
    struct calls *calls;
    bool by_site;
    struct map routines, branches; /* by the hash of what identifies them */
    int64_t rank;
    struct map paths;       /* the branch of each of this rank's */
    struct branch *program; /* this rank's own row */
    struct cursor counts;
};

static void reader_clear(struct reader *reader)
{
    map_clear(&reader->routines);
    map_clear(&reader->branches);
    map_clear(&reader->paths);
    cursor_close(&reader->counts);
}

struct routine *calls_add_routine(struct calls *calls, const char *name, const char *group)
{
    struct routine *routine = must_calloc(1, sizeof *routine);
    *routine = (struct routine){
        .number = calls->routines.count,
        .name = must_strdup(name),
        .group = must_strdup(group),
        .step = must_strdup(name),
        .step_length = strlen(name),
        .total = {.min_s = NAN, .max_s = NAN},
    };
    for (char *at = routine->step; (at = strchr(at, ';'));)
        *at = ':';
    return *array_push(&calls->routines) = routine;
}

static struct routine *find_routine(struct reader *reader, const char *name, const char *group)
{
    uint64_t key = hash_text(hash_text(HASH_START, name), group);
    for (struct routine *known; (known = map_get(&reader->routines, key)); key++) {
        if (strcmp(known->name, name) == 0 && strcmp(known->group, group) == 0)
            return known;
    }
    return must_put(&reader->routines, key, calls_add_routine(reader->calls, name, group));
}

static struct branch *find_branch(struct reader *reader, struct branch *parent,
                                  struct routine *routine, const char *site)
{
    uint64_t key = hash_number(HASH_START, parent ? parent->number : SIZE_MAX);
    key = hash_text(hash_number(key, routine->number), site);
    for (struct branch *known; (known = map_get(&reader->branches, key)); key++) {
        if (known->parent == parent && known->routine == routine &&
            strcmp(known->site ? known->site : "", site) == 0)
            return known;
    }
    struct branch *branch = tree_add(&reader->calls->tree, parent, routine);
    branch->site = *site ? must_strdup(site) : NULL;
    return must_put(&reader->branches, key, branch);
}

static struct figures figures_of(sqlite3_stmt *row)
{
    return (struct figures){
        .calls = sqlite3_column_int64(row, CALLS),
        .recurse = sqlite3_column_int64(row, RECURSE),
        .bytes = sqlite3_column_int64(row, BYTES),
        .excl_s = sqlite3_column_double(row, EXCL),
        .incl_s = sqlite3_column_double(row, INCL),
        .min_s = row_real(row, MIN),
        .max_s = row_real(row, MAX),
        .estimated = sqlite3_column_int(row, ESTIMATED),
    };
}

static struct branch *parent_of(const struct reader *reader, sqlite3_stmt *row)
{
    if (sqlite3_column_type(row, PARENT) != SQLITE_NULL)
        return map_get(&reader->paths, (uint64_t)sqlite3_column_int64(row, PARENT));
    return sqlite3_column_int64(row, THREAD) > 0 ? reader->program : NULL;
}

static void add_reading(struct figures *figures, const struct reading *reading, bool outermost)
{
    if (!figures->counts)
        figures->counts = must_calloc(1, sizeof *figures->counts);
    sums_add(figures->counts, reading, outermost);
    figures->estimated |= reading->estimated != 0;
}

static void add_counts(struct reader *reader, struct branch *branch, sqlite3_stmt *row)
{
    struct reading reading;
    reading_start(&reading, sqlite3_column_double(row, INCL), sqlite3_column_double(row, EXCL));
    cursor_take_path(&reader->counts, reader->calls->measures, reader->rank,
                     sqlite3_column_int64(row, PATH), &reading);
    if (!reading.counted && sqlite3_column_int64(row, CALLS) == 0)
        return;
    add_reading(&branch->figures, &reading, true);
    add_reading(&branch->routine->total, &reading, !branch->recursive);
}

/* A worker's part of a parallel region moves, with its time, beside the part of the leader. */
static struct branch *move_to_fork(const struct reader *reader, sqlite3_stmt *row,
                                   struct branch *parent)
{
    const struct branch *fork =
        map_get(&reader->paths, (uint64_t)sqlite3_column_int64(row, FORKED_FROM));
    if (!fork || !fork->parent || !parent)
        return parent;
    double rest_s = parent->figures.incl_s - sqlite3_column_double(row, INCL);
    parent->figures.incl_s = rest_s < 1e-9 ? 0 : rest_s;
    return fork->parent;
}

static void add_path(struct reader *reader, sqlite3_stmt *row)
{
    if (sqlite3_column_int64(row, RANK) != reader->rank) {
        reader->rank = sqlite3_column_int64(row, RANK);
        reader->program = NULL;
        map_clear(&reader->paths);
    }
    struct routine *routine = find_routine(reader, row_text(row, NAME), row_text(row, GROUP));
    const char *site = reader->by_site ? row_text(row, SITE) : "";
    struct branch *parent = move_to_fork(reader, row, parent_of(reader, row));
    struct branch *branch = find_branch(reader, parent, routine, site);
    must_put(&reader->paths, (uint64_t)sqlite3_column_int64(row, PATH), branch);
    struct figures figures = figures_of(row);
    figures_add(&branch->figures, &figures);
    branch->recursive = !sqlite3_column_int(row, OUTERMOST);
    if (reader->counts.walk)
        add_counts(reader, branch, row);
    if (!branch->parent) {
        reader->program = branch;
        reader->calls->elapsed_s += figures.incl_s;
    }
}

static void add_to_routine(const struct branch *branch)
{
    struct figures figures = branch->figures;
    if (branch->recursive) {
        figures.recurse = figures.calls;
        figures.incl_s = 0;
        figures.min_s = figures.max_s = NAN;
    }
    figures_add(&branch->routine->total, &figures);
}

/* `pairs` has, for each caller and callee so far, the caller's place in the callee's list. */
static void link_routines(struct map *pairs, const struct branch *branch)
{
    const int unlisted = -1;
    struct routine *caller = branch->parent->routine, *callee = branch->routine;
    uint64_t pair = caller->number << 32 | callee->number;
    void *known = map_get(pairs, pair);
    int place = known ? map_int_of(known) : unlisted;
    if (!known)
        *array_push(&caller->callees) = callee;
    if (!branch->recursive) {
        if (place == unlisted) {
            place = (int)callee->callers.count;
            array_push(&callee->callers)->routine = caller;
        }
        wide_int calls = branch->figures.calls - branch->figures.recurse;
        callee->parents += calls > 0 && callee->callers.items[place].calls == 0;
        callee->callers.items[place].calls += calls;
    }
    must_put(pairs, pair, map_value_of(place));
}

static void sum_up_routines(const struct tree *tree)
{
    CLEANUP(map_clear) struct map pairs = {0};
    for (size_t i = 0; i < tree->branches.count; i++) {
        const struct branch *branch = tree->branches.items[i];
        add_to_routine(branch);
        if (branch->parent)
            link_routines(&pairs, branch);
    }
}

int calls_read(struct calls *calls, struct request *request)
{
    struct walk_query paths = {sql_reports_paths, calls->measures ? WALK_BY_RANK : WALK_WHOLE_RANKS,
                               sql_reports_paths_on_node};
    AUTO_WALK struct walk *walk = request_walk(request, paths);
    if (!walk)
        return -1;
    CLEANUP(reader_clear)
    struct reader reader = {.calls = calls, .by_site = request->options.given & OPTION_SITES};
    if (calls->measures && cursor_open(&reader.counts, request, cursor_path_counts) < 0)
        return -1;
    for (sqlite3_stmt *row; (row = walk_next(walk));)
        add_path(&reader, row);
    sum_up_routines(&calls->tree);
    return request_check_walk(request, walk) < 0 ? -1 : cursor_check(&reader.counts, request);
}

static void free_counts(struct figures *figures)
{
    if (figures->counts)
        sums_clear(figures->counts);
    free(figures->counts);
}

void calls_clear(struct calls *calls)
{
    for (size_t i = 0; i < calls->tree.branches.count; i++)
        free_counts(&calls->tree.branches.items[i]->figures);
    tree_clear(&calls->tree);
    for (size_t i = 0; i < calls->routines.count; i++) {
        struct routine *routine = calls->routines.items[i];
        free_counts(&routine->total);
        free(routine->name);
        free(routine->group);
        free(routine->step);
        free(routine->callers.items);
        free(routine->callees.items);
        free(routine);
    }
    free(calls->routines.items);
}
