/* What every report says of its run. */
#pragma once

#include "cli/perfq/request.h"

/* Prints the line that names the run above a table. */
void headline_print(const struct request *request);

/* What JSON has beside `rows`: an object with the member `run`. */
json_t *headline_json(const struct request *request);
