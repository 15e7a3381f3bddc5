/* Stores the tallies of I/O: a row for each file that a process used. */
#pragma once

#include "collectd/write/write.h"

void write_files(struct writer *writer, const struct written *written);
