/* Why a count or a metric is missing, partial or estimated, in words. */
#pragma once

#include "cli/perfq/counts/sums.h"

/* For the amount of a measure from these sums; NULL if there is nothing to say. The caller frees
 * it. `reasons` are those of the ranks in the sums. */
char *notes_explain(const struct measures *measures, const struct reasons *reasons,
                    const struct sums *sums, const struct measure *measure,
                    const struct amount *amount);

/* Adds a warning for the events that only some of the ranks in `total` counted. */
void notes_warn_of_gaps(const struct measures *measures, const struct sums *total,
                        struct request *request);

/* Under a table: a line on what a measure means. `way` is the formula to show, or NULL. */
void notes_print_meaning(const struct measure *measure, const struct way *way);

/* Under a table: the events that were not counted, and those that are estimates, by reason. */
void notes_print_reasons(const struct measures *measures);
