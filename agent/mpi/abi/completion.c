#include "agent/mpi/abi/completion.h"

#include "agent/groups/io/mpi_files.h"
#include "support/cleanup.h"

void finish_unusual(struct thread *thread, struct request *request, const MPI_Status *status)
{
    struct arena_path *path = TAKE(request->path);
    if (!path)
        return;
    if (request->thread != thread)
        path = path_twin(thread, path);

    uint64_t bytes = status_bytes(status);
    if (request->kind == REQUEST_READ) {
        count_message(thread, path, PEER_NONE, PEER_SENT, bytes);
        mpi_files_arrive(request->file, bytes);
    } else if (status_cancelled(status)) {
        return;
    } else if (request->bytes && !bytes) {
        tables_count_loss(LOSS_ASSUMED_SIZES);
        count_message(thread, path, request->peer, PEER_RECEIVED, request->bytes);
    } else if (status->MPI_SOURCE >= 0) {
        int peer = request->peer;
        if (peer == PEER_UNKNOWN)
            peer =
                request->comm ? comms_peer(request->comm, status->MPI_SOURCE) : status->MPI_SOURCE;
        count_message(thread, path, peer, PEER_RECEIVED, bytes);
    }
}

static bool make_room(struct claims *claims, int count)
{
    claims->requests = claims->few_requests;
    claims->statuses = claims->few_statuses;
    if (likely((size_t)count <= LENGTH(claims->few_requests)))
        return true;
    KEEP_ERRNO;
    claims->requests = malloc((size_t)count * (sizeof(void *) + sizeof(MPI_Status)));
    if (!claims->requests) {
        tables_count_loss(LOSS_NO_MEMORY);
        return false;
    }
    claims->statuses = (MPI_Status *)(claims->requests + count);
    return true;
}

static void free_room(struct claims *claims)
{
    if (unlikely(claims->requests != claims->few_requests)) {
        KEEP_ERRNO;
        free(claims->requests);
    }
}

/* `request` is NULL if we do not follow it. */
ALWAYS_INLINE uint64_t awaited_by(const struct request *request, MPI_Request handle)
{
    if (!request)
        return handle == abi.request_null || request_is_done(handle) ? AWAITED_NOTHING
                                                                     : hint_for((word)handle);
    if (request->kind == REQUEST_SEND && request->peer >= 0)
        return awaited_pack(AWAITED_SEND, (uint32_t)request->peer, request->tag);
    if (request->kind != REQUEST_RECEIVE)
        return awaited_unknown();
    if (!request->path) /* persistent, and not started */
        return AWAITED_NOTHING;
    if (likely(request->peer >= 0))
        return awaited_pack(AWAITED_RECEIVE, (uint32_t)request->peer, request->tag);
    return request->peer == PEER_UNKNOWN
               ? awaited_pack(AWAITED_ANY, request->comm_row, request->tag)
               : awaited_unknown();
}

void await_one(struct thread *thread, const struct request *request, const MPI_Request *handle)
{
    struct awaiting list = awaiting_begin(thread);
    if (likely(handle))
        awaiting_add(&list, awaited_by(request, *handle));
    awaiting_end(&list);
}

void claims_take(struct claims *claims, struct thread *thread, int count,
                 const MPI_Request *handles)
{
    claims->count = 0;
    if (count <= 0 || !handles || !make_room(claims, count)) {
        await_one(thread, NULL, NULL);
        return;
    }
    struct awaiting list = awaiting_begin(thread);
    for (int i = 0; i < count; i++) {
        bool live = handles[i] != abi.request_null;
        claims->requests[i] = live ? requests_claim((word)handles[i]) : NULL;
        if (claims->requests[i])
            claims->count = count;
        awaiting_add(&list, awaited_by(claims->requests[i], handles[i]));
    }
    awaiting_end(&list);
    if (claims->count == 0)
        free_room(claims);
}

bool has_statuses(const struct claims *claims, int result)
{
    int class = result;
    if (claims->count && unlikely(result != MPI_SUCCESS))
        abi.Error_class(result, &class);
    return claims->count && (class == MPI_SUCCESS || class == MPI_ERR_IN_STATUS);
}

void claims_finish(struct claims *claims, struct thread *thread, int done, const int *indices,
                   const MPI_Status *statuses, int result)
{
    for (int i = 0; i < done; i++) {
        int at = indices ? indices[i] : i;
        if (at >= 0 && at < claims->count && claims->requests[at] &&
            (result == MPI_SUCCESS || statuses[i].MPI_ERROR == MPI_SUCCESS))
            finish_request(thread, claims->requests[at], &statuses[i]);
    }
}

void claims_release(struct claims *claims, const MPI_Request *handles)
{
    if (claims->count == 0)
        return;
    for (int i = 0; i < claims->count; i++) {
        if (claims->requests[i])
            release_request(claims->requests[i], handles[i]);
    }
    free_room(claims);
}

void forget_request(const struct call *call, const MPI_Request *handle)
{
    struct request *request = handle ? requests_claim((word)*handle) : NULL;
    if (!request)
        return;
    if (request->path) {
        MPI_Status status;
        if (request_has_ended(*handle, &status))
            finish_request(call->thread, request, &status);
        else
            tables_count_loss(LOSS_UNSEEN_RECEIVES);
    }
    requests_drop(request);
}
