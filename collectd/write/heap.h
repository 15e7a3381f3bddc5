/* Stores the heap's tallies: a row for each path that allocated. */
#pragma once

#include "collectd/write/write.h"

void write_heap(struct writer *writer, const struct written *written);
