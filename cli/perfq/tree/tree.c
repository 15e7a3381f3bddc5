#include "cli/perfq/tree/tree.h"

#include <math.h>
#include <string.h>

struct sorting {
    branch_order *order;
    const void *context;
};

void figures_add(struct figures *sum, const struct figures *more)
{
    sum->calls += more->calls;
    sum->recurse += more->recurse;
    sum->bytes += more->bytes;
    sum->excl_s += more->excl_s;
    sum->incl_s += more->incl_s;
    sum->min_s = fmin(sum->min_s, more->min_s);
    sum->max_s = fmax(sum->max_s, more->max_s);
    sum->estimated |= more->estimated;
}

struct branch *tree_add(struct tree *tree, struct branch *parent, struct routine *routine)
{
    struct branch *branch = must_calloc(1, sizeof *branch);
    *branch = (struct branch){
        .number = tree->branches.count,
        .routine = routine,
        .parent = parent,
        .figures = {.min_s = NAN, .max_s = NAN},
        .depth = parent ? parent->depth + 1 : 0,
        .path_length = (parent ? parent->path_length + 1 : 0) + routine->step_length,
    };
    return *array_push(&tree->branches) = branch;
}

static int compare(const void *left, const void *right, void *context)
{
    const struct sorting *sorting = context;
    const struct branch *a = *(struct branch *const *)left, *b = *(struct branch *const *)right;
    int order = sorting->order(a, b, sorting->context);
    return order ? order : (a->number > b->number) - (a->number < b->number);
}

struct branch **tree_sorted(const struct tree *tree, branch_order *order, const void *context)
{
    size_t count = tree->branches.count;
    struct branch **sorted = must_calloc(count + 1, sizeof(void *));
    for (size_t i = 0; i < count; i++)
        sorted[i] = tree->branches.items[i];
    if (order)
        qsort_r(sorted, count, sizeof(void *), compare, &(struct sorting){order, context});
    return sorted;
}

struct branch **tree_outline(const struct tree *tree, branch_order *order, const void *context)
{
    size_t count = tree->branches.count;
    struct branch **list = tree_sorted(tree, order, context);
    /* By a branch's number. The programs' own rows are the children of number `count`. */
    AUTO_FREE struct branch **first_child = must_calloc(count + 1, sizeof(void *));
    AUTO_FREE struct branch **next_sibling = must_calloc(count + 1, sizeof(void *));
    for (size_t i = count; i-- > 0;) {
        struct branch **first = &first_child[list[i]->parent ? list[i]->parent->number : count];
        next_sibling[list[i]->number] = *first;
        *first = list[i];
    }
    size_t listed = 0;
    for (struct branch *at = first_child[count]; at;) {
        list[listed++] = at;
        struct branch *next = first_child[at->number];
        for (; !next && at; at = at->parent)
            next = next_sibling[at->number];
        at = next;
    }
    return list;
}

char *branch_path(const struct branch *branch)
{
    char *path = must_calloc(branch->path_length + 1, 1);
    for (; branch; branch = branch->parent) {
        const struct routine *routine = branch->routine;
        char *step = path + branch->path_length - routine->step_length;
        memcpy(step, routine->step, routine->step_length);
        if (branch->parent)
            step[-1] = ';';
    }
    return path;
}

void tree_clear(struct tree *tree)
{
    for (size_t i = 0; i < tree->branches.count; i++) {
        free(tree->branches.items[i]->site);
        free(tree->branches.items[i]);
    }
    free(tree->branches.items);
    *tree = (struct tree){0};
}
