/* How a run's time divides, how efficient it was, and what was not measured. */
#pragma once

#include "cli/perfq/request.h"

#define AUTO_SPLIT CLEANUP(split_clear)

/* NAN is what was not measured. */
struct split {
    double run_s, startup_s;              /* of the average rank; the first is without the second */
    double compute_s, mpi_s, omp_s, io_s; /* those that were measured add up to run_s */
    double parallel, load_balance, communication; /* from 0 to 1; NAN without MPI */
    double max_rss_bytes;
    int64_t max_rss_rank;
    bool is_estimate;        /* the division rests on throttled calls */
    struct texts unmeasured; /* phrases, each with its reason or its cure */
};

/* Works out the view run_split, once. split_read does so too. */
int split_prepare(struct request *request);

int split_read(struct split *split, struct request *request);

/* An object with the members `split`, `efficiency`, `peak_memory` and `not_measured`. */
json_t *split_json(const struct split *split);

void split_clear(struct split *split);
