/* What reports say of a run's samples as a whole, and sampled functions in other reports. */
#pragma once

#include "cli/perfq/listing.h"

/* Adds a line for each way in which the samples fall short. */
int samples_read_gaps(struct request *request, struct texts *gaps);

/* The same as warnings, with a note if there are no samples for another reason. */
int samples_warn(struct request *request);

/* Under a table: what the samples cover, and what they do not. */
int samples_print_coverage(struct request *request);

/* The query `measured`, with the heavier sampled functions or with all. The caller frees it. */
char *samples_timing_sql(const char *measured, bool everything, bool by_rank);

/* listing_report for `timing` or `timing --by rank`, with sampled functions where they are due. */
int samples_list_timing(struct request *request, const struct listing *measured, bool by_rank);

/* The summary's heaviest functions: as a further table, or as members of its JSON object. */
int samples_print_summary(struct request *request);
int samples_add_summary(struct request *request, json_t *object);
