/* The lives of requests. Rank 0 sends and rank 1 receives. */
#include "scenario.h"

static char out[4096], in[4096];

static void send(int bytes, int tag)
{
    MPI_Send(out, bytes, MPI_CHAR, 1, tag, MPI_COMM_WORLD);
}

static void receive(int tag)
{
    MPI_Recv(in, sizeof in, MPI_CHAR, 0, tag, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
}

static MPI_Request post_receive(int tag)
{
    static char posted[4096];
    MPI_Request request;
    MPI_Irecv(posted, sizeof posted, MPI_CHAR, 0, tag, MPI_COMM_WORLD, &request);
    return request;
}

/* Both libraries hand out one shared, finished request for small sends that leave at once. */
static void small_isends(void)
{
    MPI_Request requests[20];
    for (int i = 0; i < 20; i++) {
        if (rank == 0)
            MPI_Isend(out, 4, MPI_CHAR, 1, 0, MPI_COMM_WORLD, &requests[i]);
        else
            MPI_Irecv(&in[4 * i], 4, MPI_CHAR, 0, 0, MPI_COMM_WORLD, &requests[i]);
    }
    MPI_Waitall(20, requests, MPI_STATUSES_IGNORE);
}

static void many_outstanding(void)
{
    static MPI_Request requests[4096];
    for (int i = 0; rank == 1 && i < 4096; i++)
        MPI_Irecv(&in[i], 1, MPI_CHAR, 0, 0, MPI_COMM_WORLD, &requests[i]);
    for (int i = 0; rank == 0 && i < 4096; i++)
        send(1, 0);
    if (rank == 1)
        MPI_Waitall(4096, requests, MPI_STATUSES_IGNORE);
}

static void null_requests(void)
{
    if (rank == 0) {
        send(12, 0);
        return;
    }
    MPI_Request requests[3] = {MPI_REQUEST_NULL, post_receive(0), MPI_REQUEST_NULL};
    int index, count, indices[3];
    MPI_Waitany(3, requests, &index, MPI_STATUS_IGNORE);
    CHECK(index == 1);
    MPI_Waitany(3, requests, &index, MPI_STATUS_IGNORE);
    CHECK(index == MPI_UNDEFINED);
    MPI_Waitsome(3, requests, &count, indices, MPI_STATUSES_IGNORE);
    CHECK(count == MPI_UNDEFINED);
    MPI_Wait(&requests[1], MPI_STATUS_IGNORE);
    MPI_Waitall(0, NULL, MPI_STATUSES_IGNORE);
}

/* The first cancel succeeds; the second comes after the message. */
static void cancelled_receive(void)
{
    if (rank == 0) {
        send(12, 1);
        send(0, 2);
        return;
    }
    for (int tag = 0; tag <= 1; tag++) {
        MPI_Request request = post_receive(tag);
        MPI_Status status;
        int cancelled;
        if (tag == 1)
            receive(2);
        MPI_Cancel(&request);
        MPI_Wait(&request, &status);
        MPI_Test_cancelled(&status, &cancelled);
        CHECK(cancelled == (tag == 0));
    }
}

static void freed_send(void)
{
    for (int i = 0; i < 3; i++) {
        MPI_Request request;
        if (rank == 0) {
            MPI_Isend(out, 2000, MPI_CHAR, 1, 0, MPI_COMM_WORLD, &request);
            MPI_Request_free(&request);
        } else {
            receive(0);
        }
    }
    MPI_Barrier(MPI_COMM_WORLD);
}

/* Two messages are looked at until they have arrived. One request is then freed, one waited for. */
static void freed_arrived_receive(void)
{
    for (int i = 0; i < 2; i++) {
        if (rank == 0) {
            send(12, 0);
            continue;
        }
        MPI_Request request = post_receive(0);
        for (int arrived = 0; !arrived;)
            MPI_Request_get_status(request, &arrived, MPI_STATUS_IGNORE);
        if (i == 0)
            MPI_Request_free(&request);
        else
            MPI_Wait(&request, MPI_STATUS_IGNORE);
    }
}

static void freed_pending_receive(void)
{
    if (rank == 1) {
        MPI_Request request = post_receive(0);
        MPI_Request_free(&request);
    }
    MPI_Barrier(MPI_COMM_WORLD);
    if (rank == 0) {
        send(12, 0);
        send(100, 1);
    } else {
        receive(1);
    }
}

static MPI_Request persistent_request(int bytes, int tag)
{
    static char rooms[2][4096];
    MPI_Request request;
    if (rank == 0)
        MPI_Send_init(out, bytes, MPI_CHAR, 1, tag, MPI_COMM_WORLD, &request);
    else
        MPI_Recv_init(rooms[tag], 4096, MPI_CHAR, MPI_ANY_SOURCE, tag, MPI_COMM_WORLD, &request);
    return request;
}

static void started_ten_times(void)
{
    MPI_Request request = persistent_request(2048, 0);
    for (int i = 0; i < 10; i++) {
        MPI_Start(&request);
        MPI_Wait(&request, MPI_STATUS_IGNORE);
        MPI_Wait(&request, MPI_STATUS_IGNORE); /* inactive by now */
    }
    MPI_Request_free(&request);
}

static void never_started(void)
{
    MPI_Request request = persistent_request(2048, 0);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    MPI_Request_free(&request);
}

static void started_together(void)
{
    MPI_Request requests[2] = {persistent_request(10, 0), persistent_request(200, 1)};
    for (int i = 0; i < 3; i++) {
        MPI_Startall(2, requests);
        MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
    }
    MPI_Request_free(&requests[0]);
    MPI_Request_free(&requests[1]);
}

SCENARIOS(SCENARIO(small_isends), SCENARIO(many_outstanding), SCENARIO(null_requests),
          SCENARIO(cancelled_receive), SCENARIO(freed_send), SCENARIO(freed_arrived_receive),
          SCENARIO(freed_pending_receive), SCENARIO(started_ten_times), SCENARIO(never_started),
          SCENARIO(started_together))
