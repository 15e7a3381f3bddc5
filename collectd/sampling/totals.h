/* All samples of one process, by function, by line and by call stack. */
#pragma once

#include "collectd/sampling/stacks.h"

/* A function's total has no line. */
struct total {
    const struct function *function;
    const char *file;
    int line;
    bool in_mpi;
    uint32_t id; /* from 0, in the order of adding */
    struct amount own;
    uint64_t inclusive; /* of a function: the weight of all samples that have it on their stack */
    uint64_t seen_in;   /* the last trace that was added to that */
};

struct totals {
    struct amount all, in_mpi;
    struct map functions, lines; /* of struct total */
    struct stacks stacks;
    uint64_t traces;

    /* The program's own line in the heaviest stack outside MPI, since `latest_weight` was 0. */
    struct total latest;
    uint64_t latest_weight;

    /* What the database has of them; see store.c. */
    struct map stored;
    uint64_t stored_samples;
};

void totals_add(struct totals *totals, const struct trace *trace);

/* Takes NULL. */
void totals_destroy(struct totals *totals);
