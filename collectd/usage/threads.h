/* The part of a process's usage that comes from the scheduler's account of each thread. */
#pragma once

#include <sys/types.h>

#include "collectd/usage/usage.h"
#include "support/map.h"

/* All zeros is a new one. */
struct usage_threads {
    struct map last; /* each thread's totals at the last reading, by its id */
};

/* Adds to `usage` what has happened in the `passed_s` since the last reading. */
void usage_threads_read(struct usage_threads *threads, pid_t pid, double passed_s,
                        struct usage *usage);

void usage_threads_clear(struct usage_threads *threads);
