/* Has each server remove rows that no report can use. The servers do so in the background. */
#pragma once

#include "cli/perfq/engine/cluster.h"

/* Both return a sentence on what goes, which the caller frees, or NULL on failure. */

/* The rows of killed and replaced pushes that began by the moment `latest`. */
char *removal_prune(const struct cluster_plan *plan, double latest, struct error *error);

/* The receipts of lost runs, after which reports do without those runs. */
char *removal_forget_lost(const struct cluster_plan *plan, struct error *error);
