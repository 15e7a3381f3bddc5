/* perfq push --init: makes the engine's tables, or brings them up to date. It may be cut short and
 * run again. */
#pragma once

#include "cli/perfq/engine/cluster.h"

/* Returns a sentence on what is ready, which the caller frees, or NULL on failure. */
char *init_engine(const struct cluster_plan *plan, struct texts *notes, struct error *error);
