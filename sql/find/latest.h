/* Finds the job whose run started last, without opening the others. */
#pragma once

#include "sql/find/job.h"

/* If there is none, `job` has no runs. `problems` is as in store.h. */
void store_latest_job(const char *store, struct job *job, struct texts *problems);

/* For a reader that has seen all jobs: has the next search look at the directory of this name. */
void store_note_latest(const char *store, const char *name);
