/* Which series --metric means. */
#pragma once

#include "cli/perfq/request.h"

/* A condition on the column `metric`, which the caller frees. NULL if the run has no such series.
 */
char *pick_metrics(struct request *request);
