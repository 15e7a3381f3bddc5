/* The start of MPI, and the group that gives processes their ranks in reports. */
#pragma once

#include "agent/mpi/abi/abi.h"
#include "proto/rank_runs.h"

/* Before MPI_Init, and after it with what that returned. */
int world_count_threads(void) PER_ABI(world_count_threads);
void world_start(int threads_before) PER_ABI(world_start);

int world_own_rank(void) PER_ABI(world_own_rank);

/* After MPI_Session_init, and before MPI_Session_finalize. Without MPI_Init, ranks are those in
 * the process set mpi://WORLD. */
void world_start_session(const void *session, int threads_before) PER_ABI(world_start_session);
void world_end_session(const void *session) PER_ABI(world_end_session);

/* The world's rank for a member of `group`, or MPI_UNDEFINED. */
int world_rank_of(MPI_Group group, int rank) PER_ABI(world_rank_of);
void world_ranks_of(MPI_Group group, int count, const int *ranks, int *translated)
    PER_ABI(world_ranks_of);

/* Appends the same for all of its `size` members, with TRACE_NO_RANK for MPI_UNDEFINED. False
 * without memory. */
bool world_list_ranks(MPI_Group group, int size, struct rank_runs *runs) PER_ABI(world_list_ranks);
