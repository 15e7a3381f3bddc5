#include "cli/perfq/samples/graft.h"

#include <math.h>
#include <string.h>

#include "cli/perfq/samples/samples.h"
#include "sql/read/node.h"
#include "sql/reports/report_sql.h"

#define OTHER_THREADS "(other threads)" /* the collector's name */

/* The columns of sampled-stacks.sql. */
enum {
    RANK,
    STACK,
    PARENT,
    FUNCTION,
    PROGRAM,
    IN_MPI,
    WEIGHT,
    EVENT
};

struct grafter {
    struct calls *calls;
    bool only_samples;
    struct map branches; /* by parent and name */
    int64_t rank;
    struct map stacks; /* the branch of each of this rank's */
};

static void grafter_clear(struct grafter *grafter)
{
    map_clear(&grafter->branches);
    map_clear(&grafter->stacks);
}

static uint64_t key_of(const struct branch *parent, const char *name)
{
    return hash_text(hash_number(HASH_START, parent ? parent->number : SIZE_MAX), name);
}

static struct branch *branch_for(struct grafter *grafter, struct branch *parent, const char *name)
{
    struct branch *known = map_get(&grafter->branches, key_of(parent, name));
    if (known)
        return known;
    struct routine *routine = calls_add_routine(grafter->calls, name, "sampled");
    return must_put(&grafter->branches, key_of(parent, name),
                    tree_add(&grafter->calls->tree, parent, routine));
}

static uint64_t stack_key(sqlite3_stmt *row, int column)
{
    return hash_number(HASH_START, (uint64_t)sqlite3_column_int64(row, column));
}

static void add_stack(struct grafter *grafter, sqlite3_stmt *row)
{
    if (sqlite3_column_int64(row, RANK) != grafter->rank) {
        grafter->rank = sqlite3_column_int64(row, RANK);
        map_clear(&grafter->stacks);
    }
    bool is_time = sqlite3_column_type(row, EVENT) == SQLITE_NULL;
    if (!grafter->only_samples && (!is_time || sqlite3_column_int(row, IN_MPI)))
        return;
    struct branch *parent = map_get(&grafter->stacks, stack_key(row, PARENT));
    if (!parent)
        parent = branch_for(grafter, NULL, row_text(row, PROGRAM));
    struct branch *branch = branch_for(grafter, parent, row_text(row, FUNCTION));
    must_put(&grafter->stacks, stack_key(row, STACK), branch);
    branch->figures.excl_s += sqlite3_column_double(row, WEIGHT) * (is_time ? 1 : 1e-6);
}

static int add_stacks(struct grafter *grafter, struct request *request)
{
    AUTO_WALK struct walk *walk = request_walk(
        request, (struct walk_query){sql_reports_sampled_stacks, WALK_WHOLE_RANKS, NULL});
    if (!walk)
        return -1;
    for (sqlite3_stmt *row; (row = walk_next(walk));)
        add_stack(grafter, row);
    return request_check_walk(request, walk);
}

/* Takes the samples' time from the measured rows that they hang on. They are estimates, and are
 * scaled down if they come to more. */
static void make_room(const struct tree *tree, size_t measured)
{
    size_t count = tree->branches.count;
    struct branch *const *all = tree->branches.items;
    AUTO_FREE struct branch **hosts = must_calloc(count + 1, sizeof(struct branch *));
    AUTO_FREE double *sampled_s = must_calloc(count + 1, sizeof *sampled_s);
    for (size_t i = measured; i < count; i++) {
        struct branch *parent = all[i]->parent;
        if (parent && strcmp(all[i]->routine->name, OTHER_THREADS) != 0)
            hosts[i] = parent->number < measured ? parent : hosts[parent->number];
        if (hosts[i])
            sampled_s[hosts[i]->number] += all[i]->figures.excl_s;
    }
    for (size_t i = measured; i < count; i++) {
        if (hosts[i] && sampled_s[hosts[i]->number] > hosts[i]->figures.excl_s)
            all[i]->figures.excl_s *= hosts[i]->figures.excl_s / sampled_s[hosts[i]->number];
    }
    for (size_t i = 0; i < measured; i++)
        all[i]->figures.excl_s = fmax(all[i]->figures.excl_s - sampled_s[i], 0);
}

/* A sample does not tell which region or traced call was open, so it has no place among those. */
static bool times_only_mpi(const struct calls *calls)
{
    for (size_t i = 0; i < calls->routines.count; i++) {
        const char *group = calls->routines.items[i]->group;
        if (strcmp(group, "program") != 0 && strcmp(group, "thread") != 0 &&
            strcmp(group, "mpi") != 0)
            return false;
    }
    return true;
}

int graft_samples(struct calls *calls, struct request *request)
{
    if (!times_only_mpi(calls))
        return 0;
    CLEANUP(grafter_clear) struct grafter grafter = {.calls = calls};
    size_t measured = calls->tree.branches.count;
    for (size_t i = 0; i < measured; i++) {
        struct branch *branch = calls->tree.branches.items[i];
        if (!branch->parent)
            must_put(&grafter.branches, key_of(NULL, branch->routine->name), branch);
        else if (strcmp(branch->routine->group, "thread") == 0)
            must_put(&grafter.branches, key_of(branch->parent, OTHER_THREADS), branch);
    }
    if (add_stacks(&grafter, request) < 0)
        return -1;
    make_room(&calls->tree, measured);
    return 0;
}

int graft_only_samples(struct calls *calls, struct request *request)
{
    CLEANUP(grafter_clear) struct grafter grafter = {calls, .only_samples = true};
    return samples_warn(request) < 0 ? -1 : add_stacks(&grafter, request);
}
