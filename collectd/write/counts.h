/* Stores what a process has counted for itself: the tables behind rank_counts and path_counts. */
#pragma once

#include "collectd/write/write.h"

void write_counts(struct writer *writer, const struct written *written);
