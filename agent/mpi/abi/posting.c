#include "agent/mpi/abi/posting.h"

static void post_unless_muted(const struct call *call, enum request_kind kind, MPI_Request handle,
                              int peer, uint16_t file)
{
    struct request request = {
        .kind = kind,
        .file = file,
        .handle = (word)handle,
        .peer = peer,
        .tag = ARENA_NO_PEER,
    };
    if (!call_is_muted(call))
        post(call, &request);
}

void post_matched(const struct call *call, MPI_Request handle, int peer)
{
    if (peer != PEER_NONE)
        post_unless_muted(call, REQUEST_RECEIVE, handle, peer, 0);
}

void post_read(const struct call *call, MPI_Request handle, uint16_t file)
{
    post_unless_muted(call, REQUEST_READ, handle, PEER_NONE, file);
}

void plan_send(struct mpi_thread *own, MPI_Request handle, MPI_Comm comm, int dest, int tag,
               uint64_t bytes)
{
    if (dest == MPI_PROC_NULL)
        return;
    requests_add(&(struct request){
        .kind = REQUEST_SEND,
        .handle = (word)handle,
        .peer = peer_confirmed(comm, dest, peer_of(own, comm, dest)),
        .tag = tag,
        .bytes = bytes,
    });
}

void plan_receive(struct mpi_thread *own, MPI_Request handle, MPI_Comm comm, int source, int tag)
{
    if (source == MPI_PROC_NULL)
        return;
    struct request request = describe_receive(own, handle, comm, source, tag);
    requests_add(&request);
}

void plan_block(MPI_Request handle, uint64_t bytes)
{
    requests_add(&(struct request){
        .kind = REQUEST_BLOCK,
        .handle = (word)handle,
        .peer = PEER_NONE,
        .tag = ARENA_NO_PEER,
        .bytes = bytes,
    });
}

void start_requests(struct thread *thread, struct arena_path *path, int count,
                    const MPI_Request *handles)
{
    for (int i = 0; i < count; i++) {
        struct request *request = requests_claim((word)handles[i]);
        if (!request)
            continue;
        if (request->kind == REQUEST_RECEIVE) {
            request->path = path;
            request->thread = thread;
        } else {
            count_message(thread, path, request->peer, PEER_SENT, request->bytes);
        }
        requests_unclaim(request);
    }
}
