/* A job's runs. Shells and launchers that only started a run are not among them. */
#pragma once

#include "sql/find/run.h"
#include "support/alloc.h"

#define AUTO_JOB CLEANUP(job_clear)

/* All zeros is a job without runs. */
struct job {
    ARRAY(struct run) runs; /* by start, so that run n is at n - 1 */
    ARRAY(struct run) launchers;
    bool is_settled; /* each of its directories has a run, and all of each could be read */
};

/* Reads the job in `directory`; one that does not exist has no runs. `problems` gets the reasons
 * why whole runs could not be read. */
void job_read(struct job *job, const char *directory, struct texts *problems);

/* These need a job with runs. */
const struct run *job_latest_run(const struct job *job);
const struct run *job_longest_run(const struct job *job);

void job_clear(struct job *job);
