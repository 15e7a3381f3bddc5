/* Rank 1 sends 7 ints. Rank 0 takes them from any source, into room for 100, in the way that the
 * first argument names. The second argument is "ignore" or "status". */
#include <mpi.h>

#include "check.h"

static int buffer[100];
static MPI_Status *status = MPI_STATUS_IGNORE, *statuses = MPI_STATUSES_IGNORE;
static const char *way;

static int is(const char *name)
{
    return strcmp(way, name) == 0;
}

/* Returns whether the receive is done. It is the second of two requests, so that its index
 * differs from its place among the statuses of MPI_Waitsome. */
static int complete(MPI_Request *requests)
{
    int done = 1, index[2];
    if (is("Wait"))
        MPI_Wait(&requests[1], status);
    else if (is("Waitall"))
        MPI_Waitall(2, requests, statuses);
    else if (is("Waitany"))
        MPI_Waitany(2, requests, index, status);
    else if (is("Waitsome"))
        MPI_Waitsome(2, requests, &done, index, statuses);
    else if (is("Test"))
        MPI_Test(&requests[1], &done, status);
    else if (is("Testall"))
        MPI_Testall(2, requests, &done, statuses);
    else if (is("Testany"))
        MPI_Testany(2, requests, index, &done, status);
    else if (is("Testsome"))
        MPI_Testsome(2, requests, &done, index, statuses);
    return done;
}

static void receive(void)
{
    MPI_Request requests[2] = {MPI_REQUEST_NULL, MPI_REQUEST_NULL};
    MPI_Message message;
    if (is("Recv")) {
        MPI_Recv(buffer, 100, MPI_INT, MPI_ANY_SOURCE, MPI_ANY_TAG, MPI_COMM_WORLD, status);
    } else if (is("Mrecv")) {
        MPI_Mprobe(MPI_ANY_SOURCE, MPI_ANY_TAG, MPI_COMM_WORLD, &message, status);
        MPI_Mrecv(buffer, 100, MPI_INT, &message, status);
    } else if (is("Imrecv")) {
        for (int found = 0; !found;)
            MPI_Improbe(MPI_ANY_SOURCE, MPI_ANY_TAG, MPI_COMM_WORLD, &found, &message, status);
        MPI_Imrecv(buffer, 100, MPI_INT, &message, &requests[0]);
        MPI_Wait(&requests[0], status);
    } else {
        MPI_Irecv(buffer, 100, MPI_INT, MPI_ANY_SOURCE, MPI_ANY_TAG, MPI_COMM_WORLD, &requests[1]);
        while (!complete(requests))
            continue;
    }
}

int main(int argc, char **argv)
{
    CHECK(argc == 3);
    static MPI_Status seen[2];
    int rank, count, wants_status = strcmp(argv[2], "status") == 0;
    way = argv[1];
    if (wants_status)
        status = statuses = seen;

    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Barrier(MPI_COMM_WORLD);
    if (rank == 1) {
        sleep_ms(10); /* so that the first tests find nothing */
        MPI_Send((int[]){1, 2, 3, 4, 5, 6, 7}, 7, MPI_INT, 0, 42, MPI_COMM_WORLD);
    } else {
        receive();
        CHECK(buffer[6] == 7);
    }
    if (rank == 0 && wants_status) {
        MPI_Status *last = &seen[is("Waitall") || is("Testall")];
        MPI_Get_count(last, MPI_INT, &count);
        CHECK(last->MPI_SOURCE == 1 && last->MPI_TAG == 42 && count == 7);
    }
    return MPI_Finalize();
}
