/* Stores what the kernel told of a process. */
#pragma once

#include "collectd/write/write.h"

void write_usage(struct writer *writer, const struct written *written);
