/* What a played rank has recorded. docs/benchmarks.md has the formulas, and bench/load_model.py
 * works them out for tests. */
#pragma once

#include "bench/load/job.h"
#include "proto/arena.h"

/* Adds all of the rank's rows to an empty arena of ARENA_MAX_SIZE. */
void model_begin(struct arena_header *arena, const struct job *job, long rank);

/* Sets them to the totals after so many seconds. At the job's last, the rank ends. */
void model_advance(struct arena_header *arena, const struct job *job, long rank, long seconds);
