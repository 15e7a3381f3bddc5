/* One played node: a collector of its own, and its ranks from hello to goodbye. */
#pragma once

#include "bench/load/job.h"
#include "support/error.h"

/* What a collector has used. */
struct cost {
    double cpu_s;
    uint64_t max_rss_bytes;
};

/* Returns when the node's file is published, and its collector has gone. */
int node_play(const struct job *job, long node, struct cost *cost, struct error *error);
