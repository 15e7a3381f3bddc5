/* The trace's events for messages and collectives. All is for after the call, and in a traced run
 * only. Messages are counted in their channels even if no event is recorded, since the peer may be
 * recording. A `request` is NULL in a blocking call. */
#pragma once

#include "agent/mpi/abi/flights.h"
#include "agent/trace/trace.h"

#define NO_ROOT MPI_PROC_NULL

bool is_mere_truncation(int result) PER_ABI(is_mere_truncation);

/* A receive whose buffer is too small has still taken its message. */
ALWAYS_INLINE bool has_matched(int result)
{
    return likely(result == MPI_SUCCESS) || is_mere_truncation(result);
}

void traced_send(const struct call *call, MPI_Comm comm, struct envelope to, uint64_t bytes,
                 const MPI_Request *request) PER_ABI(traced_send);
void traced_receive(const struct call *call, MPI_Comm comm, const MPI_Status *status)
    PER_ABI(traced_receive);
void traced_post(const struct call *call, MPI_Comm comm, struct envelope from, MPI_Request handle)
    PER_ABI(traced_post);

/* `room` is what the receive is taken to bring, if MPI does not say. */
void traced_post_exchange(const struct call *call, MPI_Comm comm, struct envelope to,
                          uint64_t bytes, struct envelope from, uint64_t room, MPI_Request handle)
    PER_ABI(traced_post_exchange);

void traced_match(const struct call *call, MPI_Comm comm, MPI_Message message,
                  const MPI_Status *status) PER_ABI(traced_match);

/* The first is for before the receive, which frees the handle. */
struct flight *traced_take_match(const MPI_Message *message) PER_ABI(traced_take_match);
void traced_receive_matched(const struct call *call, struct flight *flight, int result,
                            const MPI_Request *request) PER_ABI(traced_receive_matched);

void traced_collective(const struct call *call, MPI_Comm comm, struct turn turn, int root,
                       uint64_t bytes, const MPI_Request *request) PER_ABI(traced_collective);

void traced_plan(const struct call *call, enum flight_kind kind, MPI_Comm comm,
                 struct envelope envelope, uint64_t bytes, MPI_Request handle) PER_ABI(traced_plan);
void traced_plan_collective(const struct call *call, MPI_Comm comm, struct turn turn, int root,
                            uint64_t bytes, MPI_Request handle) PER_ABI(traced_plan_collective);
void traced_start(const struct call *call, int count, const MPI_Request *handles)
    PER_ABI(traced_start);

/* With the flights locked: records the end of a claimed one, and destroys it or gives it back. */
void traced_end(const struct call *call, struct flight *flight, bool is_freed) PER_ABI(traced_end);

#define ENVELOPE(rank, tag) ((struct envelope){rank, tag})
