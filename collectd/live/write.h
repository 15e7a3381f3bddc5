/* Stores what a process is doing and waits for, for `perfq top` and `perfq stuck`. */
#pragma once

#include "collectd/write/write.h"

/* After write_samples. */
void write_activity(struct writer *writer, const struct written *written);
