/* A job as the index of runs has it: the paths that it was read from, their stamp, and its runs.
 * A record is a stretch of bytes without pointers or alignment. */
#pragma once

#include "cli/perfq/index/figures.h"
#include "sql/find/index_file.h"
#include "sql/find/job.h"

/* Starts a record of the job `name` in an open store. It comes before the job is read, so that a
 * change in between shows. False if the record could not be trusted later. */
bool record_begin(struct bytes *record, int store, const char *name);

/* `figures` has those of each run, or is NULL. */
void record_end(struct bytes *record, const struct job *job, const struct fleet_figures *figures);

size_t record_size(const char *record);
const char *record_name(const char *record);
bool record_has_figures(const char *record);

/* Whether its paths are as they were. Any thread may ask. */
bool record_is_current(const char *record, int store);

/* Stops at the first visit that does not return 0, and returns what that did. */
int record_visit(const char *record, run_visitor *visit, void *context);
