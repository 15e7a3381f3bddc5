/* What the rows of the group shmem use: PEs as ranks, and the traffic between them. */
#pragma once

#include "agent/groups/world.h"

/* Before and after shmem_init, and after shmem_finalize. */
void pes_prepare(void);
void pes_start(void);
void pes_finish(void);

/* One access to a PE's memory. */
static inline void pes_access(const struct traced *call, enum peer_way way, int pe, size_t bytes)
{
    if (call->state == TRACED_OPEN)
        perfd_traced_access(call->path, way, pe, bytes);
}

#define PUT(bytes) pes_access(&call, PEER_SHMEM_PUT, pe, bytes)
#define GET(bytes) pes_access(&call, PEER_SHMEM_GET, pe, bytes)
#define ATOMIC(bytes) pes_access(&call, PEER_SHMEM_ATOMIC, pe, bytes)
