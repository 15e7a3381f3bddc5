#include "cli/perfq/tree/shapes.h"

/* A routine that is yet to be added to a tree. */
struct pending {
    struct routine *routine;
    struct branch *parent;
};

static struct routine *caller_by_rule(const struct routine *routine, enum parent_rule rule)
{
    const struct caller *callers = routine->callers.items;
    size_t chosen = 0;
    for (size_t i = 1; i < routine->callers.count; i++) {
        bool is_better = rule == MOST_FREQUENT ? callers[i].calls > callers[chosen].calls
                                               : rule == LAST_PARENT || callers[chosen].calls == 0;
        if (callers[i].calls > 0 && is_better)
            chosen = i;
    }
    return callers[chosen].routine;
}

static bool only_overlaps(const struct routine *caller, const struct routine *callee)
{
    bool some_do = callee->parents > 0 && (size_t)callee->parents < callee->callers.count;
    for (size_t i = 0; some_do && i < callee->callers.count; i++) {
        if (callee->callers.items[i].routine == caller)
            return callee->callers.items[i].calls == 0;
    }
    return false;
}

static bool is_beneath(struct routine *const *parents, const struct routine *routine,
                       const struct routine *ancestor)
{
    while (routine && routine != ancestor)
        routine = parents[routine->number];
    return routine;
}

/* First callers form a tree, since each was seen before its callee. Every move keeps it one. */
static struct routine **choose_parents(const struct calls *calls, enum parent_rule rule)
{
    struct routine **parents = must_calloc(calls->routines.count + 1, sizeof(void *));
    for (size_t i = 0; i < calls->routines.count; i++) {
        const struct routine *routine = calls->routines.items[i];
        parents[i] = routine->callers.count ? routine->callers.items[0].routine : NULL;
    }
    for (size_t i = 0; i < calls->routines.count; i++) {
        const struct routine *routine = calls->routines.items[i];
        struct routine *chosen = parents[i] ? caller_by_rule(routine, rule) : NULL;
        if (chosen != parents[i] && !is_beneath(parents, chosen, routine))
            parents[i] = chosen;
    }
    return parents;
}

/* Depth first, in the order of first calls. `parents` has the one caller to follow to each
 * routine, or is NULL to follow them all. */
static void grow(struct tree *tree, const struct calls *calls, struct routine *const *parents)
{
    AUTO_FREE bool *seen = must_calloc(calls->routines.count + 1, sizeof *seen);
    ARRAY(struct pending) stack = {0};
    for (size_t i = calls->routines.count; i-- > 0;) {
        if (calls->routines.items[i]->callers.count == 0)
            *array_push(&stack) = (struct pending){calls->routines.items[i], NULL};
    }
    while (stack.count > 0) {
        struct pending next = stack.items[--stack.count];
        const struct routine *routine = next.routine;
        struct branch *branch = tree_add(tree, next.parent, next.routine);
        branch->figures = routine->total;
        branch->repeat = seen[routine->number];
        seen[routine->number] = true;
        for (size_t i = branch->repeat ? 0 : routine->callees.count; i-- > 0;) {
            struct routine *callee = routine->callees.items[i];
            if (parents ? parents[callee->number] == routine : !only_overlaps(routine, callee))
                *array_push(&stack) = (struct pending){callee, branch};
        }
    }
    free(stack.items);
}

void shape_by_parent(struct tree *tree, const struct calls *calls, enum parent_rule rule)
{
    AUTO_FREE struct routine **parents = choose_parents(calls, rule);
    grow(tree, calls, parents);
}

void shape_hierarchy(struct tree *tree, const struct calls *calls)
{
    grow(tree, calls, NULL);
}
