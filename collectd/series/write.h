/* The writer's part for time series. */
#pragma once

#include "collectd/write/write.h"

/* Adds the record's readings to its series, whose older points then coarsen. */
void write_series(struct writer *writer, const struct written *written);
