/* Calls that return a request, and the starts of persistent ones. */
#pragma once

#include "agent/mpi/abi/messages.h"

/* The sender of a receive from any source is known only at its end, when the communicator may be
 * gone. MPI_COMM_WORLD needs no holding: its ranks are the peers. */
ALWAYS_INLINE struct request describe_receive(struct mpi_thread *own, MPI_Request handle,
                                              MPI_Comm comm, int source, int tag)
{
    struct request request = {.kind = REQUEST_RECEIVE, .handle = (word)handle, .tag = tag};
    request.peer = peer_confirmed(comm, source, peer_of(own, comm, source));
    if (unlikely(source == MPI_ANY_SOURCE) &&
        (comm == abi.comm_world || (request.comm = comms_hold(comm)))) {
        request.peer = PEER_UNKNOWN;
        request.comm_row = row_of(own, comm);
    }
    return request;
}

ALWAYS_INLINE void post(const struct call *call, struct request *request)
{
    request->path = call->span.path;
    request->thread = call->thread;
    requests_add(request);
}

/* `assumed` is for MPI_Isendrecv, whose status some libraries leave empty. */
ALWAYS_INLINE void post_receive(const struct call *call, MPI_Request handle, MPI_Comm comm,
                                int source, int tag, uint64_t assumed)
{
    if (unlikely(source == MPI_PROC_NULL) || call_is_muted(call)) {
        hint_set((word)handle, source == MPI_PROC_NULL ? AWAITED_NOTHING : awaited_unknown());
        return;
    }
    struct request request = describe_receive(mpi_of(call->thread), handle, comm, source, tag);
    request.bytes = assumed;
    post(call, &request);
}

void post_matched(const struct call *call, MPI_Request handle, int peer) PER_ABI(post_matched);
void post_read(const struct call *call, MPI_Request handle, uint16_t file) PER_ABI(post_read);

/* Persistent requests count nothing until they are started. */
void plan_send(struct mpi_thread *own, MPI_Request handle, MPI_Comm comm, int dest, int tag,
               uint64_t bytes) PER_ABI(plan_send);
void plan_receive(struct mpi_thread *own, MPI_Request handle, MPI_Comm comm, int source, int tag)
    PER_ABI(plan_receive);
void plan_block(MPI_Request handle, uint64_t bytes) PER_ABI(plan_block);
void start_requests(struct thread *thread, struct arena_path *path, int count,
                    const MPI_Request *handles) PER_ABI(start_requests);
