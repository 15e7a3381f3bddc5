/* Gives a new communicator the id that its other ranks give it too, and tells the trace its ranks.
 */
#pragma once

#include "agent/mpi/abi/abi.h"
#include "agent/mpi/contexts.h"
#include "proto/trace_event.h"

/* After MPI_Init. */
void lineage_start(int rank, int size) PER_ABI(lineage_start);

/* It is one of those that a collective call has made. */
void lineage_derive(MPI_Comm comm, struct turn turn) PER_ABI(lineage_derive);

/* Its members have made it on their own. `label` is whatever else they all know about it. */
void lineage_gather(MPI_Comm comm, uint64_t label) PER_ABI(lineage_gather);

/* For a valid communicator that is new to us, or may be. NULL without memory. */
struct context *lineage_adopt(MPI_Comm comm) PER_ABI(lineage_adopt);

static inline uint64_t label_of_call_on(struct mpi_thread *own, MPI_Comm parent, int tag)
{
    const struct context *context = context_of(own, (word)parent);
    return hash_number(context ? context->id : 0, (uint64_t)tag);
}

struct context *lineage_define(MPI_Comm comm) PER_ABI(lineage_define);

/* For a valid communicator, in a traced run: its context, with `traffic` filled in. Or NULL. */
ALWAYS_INLINE struct context *traced_context(struct mpi_thread *own, MPI_Comm comm)
{
    struct context *context = context_of(own, (word)comm);
    return likely(context && load_acquire(&context->traffic.is_defined)) ? context
                                                                         : lineage_define(comm);
}

/* The rank in MPI_COMM_WORLD of one that a call names, or TRACE_NO_RANK. */
static inline int32_t traced_peer(const struct context *context, int rank)
{
    const struct traffic *traffic = &context->traffic;
    if (rank < 0 || rank >= traffic->peer_count)
        return TRACE_NO_RANK;
    return rank_runs_at(&traffic->ranks, (uint32_t)(traffic->first_peer + rank));
}
