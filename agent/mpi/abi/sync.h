/* --sync-collectives: a barrier ahead of each blocking collective takes the time that ranks wait
 * for each other, and leaves the collective its own. */
#pragma once

#include "agent/mpi/abi/abi.h"
#include "agent/mpi/contexts.h"

extern bool sync_wanted PER_ABI(sync_wanted);

/* Reads PERFD_SYNC_COLLECTIVES. */
void sync_start(void) PER_ABI(sync_start);

/* The barrier, recorded as `region` beside the collective's own `path`, and traced by its `turn`.
 */
void sync_before(const struct arena_path *path, struct region *region, enum call_id id,
                 const struct origin *origin, MPI_Comm comm, struct turn turn) PER_ABI(sync_before);

#define SYNC_BEFORE(collective, id, comm)                                            \
    if (unlikely(sync_wanted)) {                                                     \
        static struct region region = {.name = collective "(sync)", .group = "mpi"}; \
        sync_before(call.span.path, &region, id, ORIGIN_COPY(origin), comm, turn);   \
    }
