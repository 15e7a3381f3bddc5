/* perfd-load's command line. */
#pragma once

#include "bench/load/job.h"
#include "support/error.h"

extern const char options_help[];

/* Fills in the job's shape, and sets `store` if it is given. 1 if help is wanted. */
int options_read(int argc, char **argv, struct job *job, const char **store, struct error *error);
