/* The job that perfd-load was asked to play. */
#pragma once

#include <limits.h>
#include <stdbool.h>
#include <stdint.h>

#include "proto/clock.h"

#define WHO "perfd-load"
#define PROGRAM "load"
#define NS_PER_S UINT64_C(1000000000)

struct job {
    const char *id;
    long nodes, ranks_per_node, paths, peers, seconds;
    long batches;      /* of each rank, in simulated time */
    long played_nodes; /* the first so many */
    bool is_real_time, has_counters;

    char store[PATH_MAX], runtime[PATH_MAX], daemon[PATH_MAX];
    char run_key[17];
    struct stamp start; /* a tick is a nanosecond of the monotonic clock */
};

static inline long job_ranks(const struct job *job)
{
    return job->nodes * job->ranks_per_node;
}

static inline struct stamp job_stamp(const struct job *job, long second)
{
    uint64_t ns = (uint64_t)second * NS_PER_S;
    return (struct stamp){job->start.ticks + ns, job->start.monotonic_ns + ns,
                          job->start.wall_ns + ns};
}
