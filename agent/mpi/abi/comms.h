/* From a rank in any communicator to its peer: the rank in MPI_COMM_WORLD.
 *
 * Ranks are translated one at a time as they are used, so memory follows the peers that a process
 * has and not the size of the job. MPI is asked only about communicators known to be valid: a
 * question about a bad one would run the program's error handler. */
#pragma once

#include "agent/mpi/abi/abi.h"

enum {
    PEER_NONE = ARENA_NO_PEER, /* MPI_PROC_NULL, any source, or no valid rank */
    PEER_OUTSIDE = -2,         /* a process of another world */
    PEER_UNKNOWN = -3,         /* the communicator is new to us */
};

struct comm;

extern uint64_t comms_epoch PER_ABI(comms_epoch);

/* A call has returned this communicator. */
void comms_add(MPI_Comm handle) PER_ABI(comms_add);
void comms_forget(MPI_Comm handle) PER_ABI(comms_forget);

/* Keeps a valid communicator's ranks known even if the program frees it. NULL without memory. */
struct comm *comms_hold(MPI_Comm handle) PER_ABI(comms_hold);
void comms_release(struct comm *comm) PER_ABI(comms_release);
int comms_peer(struct comm *comm, int rank) PER_ABI(comms_peer);

int comms_look_up(MPI_Comm handle, int rank, bool valid) PER_ABI(comms_look_up);

/* A window's ranks are known as a communicator's are. The two kinds of handle never are equal. */
#define WINDOW_KEY(window) ((MPI_Comm)(window))

/* For a valid window that is new to us. Returns the peer of one of its ranks. */
int comms_add_window(MPI_Win window, int rank) PER_ABI(comms_add_window);

/* Safe before a call, whatever the arguments. */
ALWAYS_INLINE int peer_of(struct mpi_thread *own, MPI_Comm comm, int rank)
{
    if (unlikely(rank < 0))
        return PEER_NONE;
    if (likely(comm == abi.comm_world))
        return rank;
    uint64_t epoch = load_acquire(&comms_epoch);
    uint64_t at = (hash_spread((word)comm) >> 32) + (unsigned)rank;
    __auto_type known = &own->peers[at % LENGTH(own->peers)];
    if (likely(known->comm == (word)comm && known->rank == rank && known->epoch == epoch))
        return known->peer;
    int peer = comms_look_up(comm, rank, false);
    if (peer != PEER_UNKNOWN)
        *known = (__typeof__(*known)){(word)comm, epoch, rank, peer};
    return peer;
}

/* After a call has succeeded: what peer_of said, or what it can say now. Never PEER_UNKNOWN. */
ALWAYS_INLINE int peer_confirmed(MPI_Comm comm, int rank, int peer)
{
    return likely(peer != PEER_UNKNOWN) ? peer : comms_look_up(comm, rank, true);
}
