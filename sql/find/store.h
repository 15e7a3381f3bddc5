/* Finds jobs in a store. A store that does not exist is an empty one.
 * `problems` gets the reasons why a directory, or a whole run, could not be read. */
#pragma once

#include "sql/find/job.h"

/* For ID.RUN, sets `run` and returns ID, which the caller frees. Otherwise NULL. */
char *store_split_name(const char *name, int *run);

/* Reads the job that `name` stands for: a job's id, or failing that ID.RUN. Returns RUN, which
 * the job may lack, or 0 for a plain id. If there is no such job, `job` has no runs. */
int store_find_job(const char *store, const char *name, struct job *job, struct texts *problems);

/* The directory of each job, for job_read. */
void store_list_jobs(const char *store, struct texts *directories, struct texts *problems);
