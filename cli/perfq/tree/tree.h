/* Routines arranged as a tree. Nothing here recurses, so a tree can be of any depth. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "sql/wide.h"
#include "support/alloc.h"
#include "support/cleanup.h"

#define AUTO_TREE CLEANUP(tree_clear)

/* Sums over ranks and threads. The extremes are of single calls, and NAN until one has ended. */
struct figures {
    wide_int calls, recurse, bytes;
    double excl_s, incl_s, min_s, max_s;
    bool estimated;
    struct sums *counts; /* of the run's counters, or NULL; figures_add leaves them alone */
};

/* One without calls only began or ended a region that the routine overlaps. It is no parent. */
struct caller {
    struct routine *routine;
    wide_int calls;
};

/* Callers and callees are in the order of their first calls. */
struct routine {
    size_t number; /* from 0, in that order too */
    char *name, *group;
    char *step; /* the name as a part of a path: with ':' for ';' */
    size_t step_length;
    struct figures total;         /* with recursive time counted once */
    ARRAY(struct caller) callers; /* not those that call it only in recursion */
    ARRAY(struct routine *) callees;
    int64_t parents; /* the callers that have calls */
};

struct branch {
    size_t number; /* from 0, in the order of adding */
    struct routine *routine;
    struct branch *parent; /* NULL for a program's own row */
    char *site;            /* where it was called from, if that was asked for and is known */
    struct figures figures;
    bool recursive; /* it is beneath a call of the same routine */
    bool repeat;    /* the routine's callees are shown elsewhere */
    int64_t depth;
    size_t path_length;
};

/* A parent comes before its children. All zeros is an empty tree. */
struct tree {
    ARRAY(struct branch *) branches;
};

/* An order of branches: negative if `a` goes first. Ties go to the branch that was added first. */
typedef int branch_order(const struct branch *a, const struct branch *b, const void *context);

void figures_add(struct figures *sum, const struct figures *more);

/* A new branch without calls. */
struct branch *tree_add(struct tree *tree, struct branch *parent, struct routine *routine);

/* All branches in that order, which may be NULL. The caller frees the array. */
struct branch **tree_sorted(const struct tree *tree, branch_order *order, const void *context);

/* The same, but each branch is followed by those beneath it, and only siblings are sorted. */
struct branch **tree_outline(const struct tree *tree, branch_order *order, const void *context);

/* The steps from the program's own row down, joined by ';'. The caller frees it. */
char *branch_path(const struct branch *branch);

void tree_clear(struct tree *tree);
