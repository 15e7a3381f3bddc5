/* The group that gives processes their ranks in reports. */
#pragma once

#include "agent/mpi/abi/abi.h"
#include "proto/rank_runs.h"

/* Makes it that of MPI_COMM_WORLD. */
void world_use_comm(int *rank, int *size) PER_ABI(world_use_comm);

/* Without that, it is a session's process set mpi://WORLD. False if there is no such set. */
bool world_use_session(const void *session, int *rank, int *size) PER_ABI(world_use_session);

/* Before the session ends. True if the world ends with it. */
bool world_drop_session(const void *session) PER_ABI(world_drop_session);

int world_own_rank(void) PER_ABI(world_own_rank);

/* The world's rank for a member of `group`, or MPI_UNDEFINED. */
int world_rank_of(MPI_Group group, int rank) PER_ABI(world_rank_of);
void world_ranks_of(MPI_Group group, int count, const int *ranks, int *translated)
    PER_ABI(world_ranks_of);

/* Appends the same for all of its `size` members, with TRACE_NO_RANK for MPI_UNDEFINED. False
 * without memory. */
bool world_list_ranks(MPI_Group group, int size, struct rank_runs *runs) PER_ABI(world_list_ranks);
