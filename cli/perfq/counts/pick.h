/* The event or metric that --metric names. */
#pragma once

#include "cli/perfq/counts/measures.h"

/* NULL, with the reason and the way out, if the run has no such counts for its routines. One that
 * was asked for and could not be counted is returned with a warning, if others were. */
const struct measure *pick_measure(const struct measures *measures, struct request *request);
