/* Stores what the trace groups pthreads and omp add to their paths. */
#pragma once

#include "collectd/write/write.h"

void write_lock_waits(struct writer *writer, const struct written *written);
void write_teams(struct writer *writer, const struct written *written);
