/* What a process's probes could not measure as asked, in words that name the regions. */
#pragma once

#include "collectd/record.h"

/* Takes one row of the table of losses: `description` reads well after the count. */
typedef void fault_sink(void *context, const char *kind, uint64_t count, const char *description);

/* Missing and stray ends, for the first few regions by name, and throttled calls. */
void faults_list(const struct record *record, fault_sink *sink, void *context);
