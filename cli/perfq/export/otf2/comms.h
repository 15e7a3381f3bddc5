/* OTF2's communicators, in which ranks have their local numbers. */
#pragma once

#include "cli/perfq/export/otf2/definer.h"
#include "sql/trace/trace.h"
#include "support/alloc.h"

#define NO_LOCAL_RANK UINT32_MAX

struct comm_group;

struct comm {
    OTF2_CommRef number;
    bool is_world;
    const struct comm_group *groups[2]; /* the second only in an intercommunicator */
};

/* All zeros, but for the first two members, has none yet. */
struct comms {
    const struct trace_contents *contents;
    int rank_count;
    struct map by_id, groups_by_members;
    ARRAY(struct comm *) list;
    ARRAY(struct comm_group *) groups;
};

/* NULL if OTF2 cannot describe it: it is not in the trace, or has a process of another run. */
const struct comm *comms_find(struct comms *comms, uint64_t id);

/* The number by which `rank` addresses `other`, or NO_LOCAL_RANK if it cannot. */
uint32_t comm_local_rank(const struct comm *comm, int rank, int other);

/* Those that have been found. A rank's location has the rank's number. */
void comms_define(const struct comms *comms, struct definer *definer);

void comms_clear(struct comms *comms);
