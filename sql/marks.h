/* Marks tell readers of a large store which jobs may have a new run, so that they need not look at
 * all. A mark is an empty file that stands for a share of the jobs, and only its time matters. So
 * any number of nodes can set it at once, without a lock. A store has none until it is large. */
#pragma once

#include <stdbool.h>
#include <sys/stat.h>

#include "support/error.h"

#define MARKS 64

/* The mark that stands for the job whose directory has this name. */
unsigned mark_of(const char *job_name);

/* Makes a run's directory, and sets its job's mark if the store has marks. */
int mark_new_run(const char *run_directory, struct error *error);

bool marks_exist(int store);

/* Makes the mark first if it is missing, and the store is the caller's. False if there is none. */
bool mark_read(int store, unsigned mark, struct stat *status);

/* The job that was given a run last, which the caller frees. Since `quiet`, no other job has been
 * given one, and no other name has come into the store. NULL unless that is known. */
char *marks_last_job(int store, double *quiet);

/* Removes them all if nothing else is left in the store. */
void marks_drop_unused(int store);
