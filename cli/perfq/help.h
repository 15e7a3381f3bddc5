/* What --help prints. */
#pragma once

#include "cli/perfq/report.h"

/* The help for one report, or for perfq as a whole if `report` is NULL. */
void help_print(const struct report *report);
