/* Point-to-point calls that came with MPI-4, between two ranks. */
#include "scenario.h"

static int out[100], in[100];

/* Three rounds of 4 partitions of 5 ints. */
static void partitioned(void)
{
    MPI_Request request;
    if (rank == 0)
        MPI_Psend_init(out, 4, 5, MPI_INT, 1, 0, MPI_COMM_WORLD, MPI_INFO_NULL, &request);
    else
        MPI_Precv_init(in, 4, 5, MPI_INT, 0, 0, MPI_COMM_WORLD, MPI_INFO_NULL, &request);
    for (int round = 0; round < 3; round++) {
        MPI_Start(&request);
        if (rank == 0) {
            MPI_Pready(0, request);
            MPI_Pready_range(1, 3, request);
        }
        MPI_Wait(&request, MPI_STATUS_IGNORE);
    }
    MPI_Request_free(&request);
}

static void isendrecv(void)
{
    MPI_Request request;
    out[0] = 10 + rank;
    MPI_Isendrecv(out, rank == 0 ? 3 : 5, MPI_INT, 1 - rank, 0, in, rank == 0 ? 5 : 3, MPI_INT,
                  1 - rank, 0, MPI_COMM_WORLD, &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    CHECK(in[0] == 11 - rank);
    MPI_Isendrecv_replace(in, 25, MPI_INT, 1 - rank, 0, 1 - rank, 0, MPI_COMM_WORLD, &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    CHECK(in[0] == 10 + rank);
}

static void large_count_requests(void)
{
    MPI_Request request;
    if (rank == 0)
        MPI_Isend_c(out, 7, MPI_INT, 1, 0, MPI_COMM_WORLD, &request);
    else
        MPI_Irecv_c(in, 100, MPI_INT, MPI_ANY_SOURCE, 0, MPI_COMM_WORLD, &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
}

SCENARIOS(SCENARIO(partitioned), SCENARIO(isendrecv), SCENARIO(large_count_requests))
