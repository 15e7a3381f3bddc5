/* The timing report with a counter or a derived metric in place of time, as TAU has it. */
#pragma once

#include "cli/perfq/request.h"

/* False without --metric, and if that names time. */
bool by_metric_is_wanted(const struct options *options);

int by_metric_print(struct request *request);
