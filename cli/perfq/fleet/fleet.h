/* The sums behind `perfq fleet`. Stores and the engine fill in the same ones. */
#pragma once

#include "cli/perfq/request.h"
#include "cli/perfq/run_filter.h"

enum fleet_by {
    FLEET_BY_PROGRAM,
    FLEET_BY_USER,
    FLEET_BY_NODE,
    FLEET_BY_DAY,
    FLEET_BY_WEEK,
    FLEET_BY_MONTH,
};

static inline bool fleet_is_period(enum fleet_by by)
{
    return by >= FLEET_BY_DAY;
}

/* Of the finished runs of one program, user, node or period. A period's name is its first day. */
struct fleet_sums {
    char *name;
    int64_t jobs, runs;
    int64_t timed_runs; /* those whose length was measured */
    double elapsed_s;

    /* In node seconds. All but the first are of MPI runs, after their start-up. */
    double node_s, run_s, mpi_s, imbalance_s;
    double balanced_s; /* `run_s`, with each run's weighted by its load balance */

    /* Only by node. */
    int64_t compared_runs, slow_runs;
    double ratios;    /* of the compared runs */
    double last_slow; /* that run's start */
};

struct fleet {
    enum fleet_by by;
    struct run_filter filter;
    ARRAY(struct fleet_sums) groups;
    char *source; /* in words, for the headline */
};

/* Adds the runs of the store, or of all the site's stores that the user may read. */
int fleet_read_stores(struct fleet *fleet, struct request *request);

/* Adds those of the engine that the options name, as far as the account may see them. */
int fleet_read_engine(struct fleet *fleet, const struct options *options, struct error *error);
