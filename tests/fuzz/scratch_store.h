/* Stands in for the collector's files, so that no input can name one to read or write. */
#pragma once

#include "collectd/snapshot.h"

/* Has the real writer store the snapshot in memory, which must succeed whatever a process said. */
void scratch_store_write(const struct run_facts *facts, const struct snapshot *snapshot);

void scratch_store_empty(void);
