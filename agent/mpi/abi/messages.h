/* Counts the messages of calls that are complete when they return. */
#pragma once

#include "agent/core/peer.h"
#include "agent/mpi/abi/comms.h"
#include "agent/mpi/awaiting.h"
#include "agent/mpi/requests.h"

ALWAYS_INLINE uint32_t row_of(struct mpi_thread *own, MPI_Comm comm)
{
    return context_row_id(context_of(own, (word)comm));
}

/* Before a call that may wait for one rank. Returns peer_of's answer. */
ALWAYS_INLINE int call_aim_at(const struct call *call, MPI_Comm comm, int rank, int tag)
{
    int peer = peer_of(mpi_of(call->thread), comm, rank);
    if (likely(rank != MPI_ANY_SOURCE))
        path_aim(call->span.path, peer, tag);
    else
        path_aim(call->span.path, aim_at_comm(row_of(mpi_of(call->thread), comm), false), tag);
    return peer;
}

/* `peer` is peer_of's answer for `rank`. */
ALWAYS_INLINE uint64_t awaited_message(enum awaited_kind kind, int rank, int peer, int tag)
{
    if (likely(peer >= 0))
        return awaited_pack(kind, (uint32_t)peer, tag);
    return rank == MPI_PROC_NULL ? AWAITED_NOTHING : awaited_unknown();
}

/* Before a call that sends and receives. Returns peer_of's answer for the source. */
ALWAYS_INLINE int call_aim_at_both(const struct call *call, MPI_Comm comm, int dest, int send_tag,
                                   int source, int tag)
{
    struct mpi_thread *own = mpi_of(call->thread);
    int peer = peer_of(own, comm, source);
    call_aim_at_list(call);
    struct awaiting list = awaiting_begin(call->thread);
    awaiting_add(&list, unlikely(source == MPI_ANY_SOURCE)
                            ? awaited_pack(AWAITED_ANY, row_of(own, comm), tag)
                            : awaited_message(AWAITED_RECEIVE, source, peer, tag));
    awaiting_add(&list, awaited_message(AWAITED_SEND, dest, peer_of(own, comm, dest), send_tag));
    awaiting_end(&list);
    return peer;
}

ALWAYS_INLINE void count_message(struct thread *thread, struct arena_path *path, int peer,
                                 enum peer_way way, uint64_t bytes)
{
    if (likely(peer >= 0)) {
        peer_add_message_of(thread, path, peer, way, bytes);
        return;
    }
    path_add_message(path, bytes);
    if (peer == PEER_OUTSIDE)
        tables_count_loss(LOSS_OUTSIDE_WORLD);
}

/* Bytes that are not a message between two ranks: collectives and files. */
ALWAYS_INLINE void count_block(const struct call *call, uint64_t bytes)
{
    if (!call_is_muted(call))
        count_message(call->thread, call->span.path, PEER_NONE, PEER_SENT, bytes);
}

ALWAYS_INLINE void count_sent(const struct call *call, MPI_Comm comm, int dest, int peer,
                              uint64_t bytes)
{
    if (likely(dest != MPI_PROC_NULL) && !call_is_muted(call))
        count_message(call->thread, call->span.path, peer_confirmed(comm, dest, peer), PEER_SENT,
                      bytes);
}

ALWAYS_INLINE void count_access(const struct call *call, MPI_Win window, int target,
                                enum peer_way way, uint64_t bytes)
{
    if (target == MPI_PROC_NULL || call_is_muted(call))
        return;
    int peer = peer_of(mpi_of(call->thread), WINDOW_KEY(window), target);
    if (unlikely(peer == PEER_UNKNOWN))
        peer = comms_add_window(window, target);
    count_message(call->thread, call->span.path, peer, way, bytes);
}

ALWAYS_INLINE void count_matched(const struct call *call, int peer, const MPI_Status *status)
{
    if (likely(status->MPI_SOURCE != MPI_PROC_NULL) && !call_is_muted(call))
        count_message(call->thread, call->span.path, peer, PEER_RECEIVED, status_bytes(status));
}

ALWAYS_INLINE int sender_of(struct mpi_thread *own, MPI_Comm comm, const MPI_Status *status)
{
    return peer_confirmed(comm, status->MPI_SOURCE, peer_of(own, comm, status->MPI_SOURCE));
}

ALWAYS_INLINE void count_received(const struct call *call, MPI_Comm comm, int peer,
                                  const MPI_Status *status)
{
    count_matched(call, likely(peer >= 0) ? peer : sender_of(mpi_of(call->thread), comm, status),
                  status);
}

/* MPI_Mrecv is not told the communicator, so the probe notes the peer. */
static inline void note_match(struct mpi_thread *own, MPI_Comm comm, MPI_Message message,
                              const MPI_Status *status)
{
    if (status->MPI_SOURCE != MPI_PROC_NULL)
        matches_add((word)message, sender_of(own, comm, status));
}

static inline int take_match(const MPI_Message *message)
{
    return message ? matches_take((word)*message, PEER_NONE) : PEER_NONE;
}
