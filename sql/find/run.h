/* A run in a few facts: enough to list it, and to choose among a job's runs. */
#pragma once

#include <stdint.h>

#include "support/texts.h"

struct run {
    char *directory;
    char *job, *user;
    char *program; /* of the lowest rank */
    int number;    /* from 1 within the job, by start */
    double start;
    double elapsed_s; /* of the longest rank; negative if no rank's was measured */
    double updated;   /* when a node last published */
    int64_t ranks_expected, ranks_reported, lowest_rank, nodes;
    unsigned states;        /* see run_state */
    struct texts launchers; /* the keys of the runs that only started this one */
    struct texts problems;  /* files that could not be read */
};

/* False if no rank's data could be read. Either way, the run needs run_clear. */
bool run_read(struct run *run, const char *directory);

/* "running" if any rank runs, else the worst of its ranks' states. */
const char *run_state(const struct run *run);

/* The value of `states` for a list of their names. */
unsigned run_states_in(const char *names);

bool run_is_running(const struct run *run);

void run_clear(struct run *run);
