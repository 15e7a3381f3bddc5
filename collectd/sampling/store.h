/* The writer's part that names a process's new samples and stores its totals. */
#pragma once

#include "collectd/write/write.h"

void write_samples(struct writer *writer, const struct written *written);
