/* The system tree: nodes, their ranks, and a location for each thread. Communicators count in
 * ranks, so a rank of which nothing is exported still has a location, without events. */
#pragma once

#include "cli/perfq/export/excerpt.h"
#include "cli/perfq/export/otf2/definer.h"

struct location {
    OTF2_LocationRef id; /* the rank, with the thread's place among the rank's above 32 bits */
    int rank;
    const struct trace_strand *strand; /* NULL if the trace has nothing of the rank */
    bool is_exported;
    uint64_t records;
};

struct locations {
    ARRAY(struct location) list; /* by rank */
    int rank_count;
};

void locations_list(struct locations *locations, const struct excerpt *excerpt);
void locations_define(const struct locations *locations, const struct excerpt *excerpt,
                      struct definer *definer);
