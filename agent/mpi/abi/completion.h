/* Calls that end requests. What arrived is counted on the call that posted the receive. */
#pragma once

#include "agent/mpi/abi/messages.h"
#include "support/cleanup.h"

/* The requests of ours among those that one call was given. */
struct claims {
    int count; /* of handles; 0 if none of them is ours */
    struct request **requests;
    MPI_Status *statuses;
    struct request *few_requests[16];
    MPI_Status few_statuses[16];
};

/* Also states what the call waits for. */
void claims_take(struct claims *claims, struct thread *thread, int count,
                 const MPI_Request *handles) PER_ABI(claims_take);

/* The statuses to hand to MPI: the program's, or ours if it ignores them and we need them. */
static inline MPI_Status *claims_statuses(const struct claims *claims, MPI_Status *given)
{
    return claims->count && given == MPI_STATUSES_IGNORE ? claims->statuses : given;
}

/* True if the call's statuses matter to us and have been filled in. */
bool has_statuses(const struct claims *claims, int result) PER_ABI(has_statuses);

/* `done` requests have ended: those at `indices`, or with NULL the first ones. */
void claims_finish(struct claims *claims, struct thread *thread, int done, const int *indices,
                   const MPI_Status *statuses, int result) PER_ABI(claims_finish);

/* `handles` are as the call left them. */
void claims_release(struct claims *claims, const MPI_Request *handles) PER_ABI(claims_release);

/* Before MPI_Request_free. */
void forget_request(const struct call *call, const MPI_Request *handle) PER_ABI(forget_request);

void await_one(struct thread *thread, const struct request *request, const MPI_Request *handle)
    PER_ABI(await_one);

/* For MPI_Wait and MPI_Test. */
ALWAYS_INLINE struct request *claim_one(const struct call *call, const MPI_Request *handle)
{
    struct request *request = likely(handle) ? requests_claim((word)*handle) : NULL;
    if (likely(request && request->kind == REQUEST_RECEIVE && request->peer >= 0)) {
        path_aim(call->span.path, request->peer, request->tag);
    } else {
        call_aim_at_list(call);
        await_one(call->thread, request, handle);
    }
    return request;
}

void finish_unusual(struct thread *thread, struct request *request, const MPI_Status *status)
    PER_ABI(finish_unusual);

/* Counts what a request that has ended well has brought. Most are receives from a known peer. */
ALWAYS_INLINE void finish_request(struct thread *thread, struct request *request,
                                  const MPI_Status *status)
{
    uint64_t bytes = status_bytes(status);
    if (likely(request->path && request->thread == thread && request->peer >= 0 && bytes &&
               !status_cancelled(status)))
        count_message(thread, TAKE(request->path), request->peer, PEER_RECEIVED, bytes);
    else
        finish_unusual(thread, request, status);
}

/* MPI clears the handle of a request that it frees, also if the request failed. */
ALWAYS_INLINE void release_request(struct request *request, MPI_Request handle)
{
    if (likely(handle == abi.request_null))
        requests_drop(request);
    else
        requests_unclaim(request);
}

/* `status` is NULL unless the request ended well. */
ALWAYS_INLINE void settle_one(struct thread *thread, struct request *request, MPI_Request handle,
                              const MPI_Status *status)
{
    if (likely(status))
        finish_request(thread, request, status);
    release_request(request, handle);
}
