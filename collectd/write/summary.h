/* The writer's part for the summary set. */
#pragma once

#include "collectd/write/write.h"

/* It goes after the part for a process's own counters, in whose place it stands. */
void write_summary(struct writer *writer, const struct written *written);
