/* Replays a matrix. Each argument is SOURCE,DESTINATION,MESSAGES,BYTES,SMALLEST,LARGEST. */
#include <mpi.h>

#include "check.h"

struct pair {
    int source, destination, messages, bytes, smallest, largest;
};

/* One message of each extreme size, and the other bytes spread over the rest. */
static int size_of(const struct pair *pair, int message)
{
    int others = pair->messages - 2, rest = pair->bytes - pair->smallest - pair->largest;
    if (message < others)
        return rest / others + (message < rest % others);
    return message == others ? pair->smallest : pair->largest;
}

static void replay(const struct pair *pair, int rank)
{
    char *buffer = calloc(pair->messages, pair->largest);
    MPI_Request *requests = calloc(pair->messages, sizeof(MPI_Request));
    CHECK(buffer && requests);
    for (int i = 0; i < pair->messages; i++) {
        char *place = buffer + i * pair->largest;
        if (rank == pair->source)
            MPI_Isend(place, size_of(pair, i), MPI_CHAR, pair->destination, 0, MPI_COMM_WORLD,
                      &requests[i]);
        else
            MPI_Irecv(place, pair->largest, MPI_CHAR, pair->source, 0, MPI_COMM_WORLD,
                      &requests[i]);
    }
    MPI_Waitall(pair->messages, requests, MPI_STATUSES_IGNORE);
    free(requests);
    free(buffer);
}

int main(int argc, char **argv)
{
    int rank;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    for (int i = 1; i < argc; i++) {
        struct pair pair;
        CHECK(sscanf(argv[i], "%d,%d,%d,%d,%d,%d", &pair.source, &pair.destination, &pair.messages,
                     &pair.bytes, &pair.smallest, &pair.largest) == 6);
        if (rank == pair.source || rank == pair.destination)
            replay(&pair, rank);
    }
    return MPI_Finalize();
}
