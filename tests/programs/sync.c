/* Collectives of each form, for --sync-collectives. Rank 1 comes late to the first. */
#include "scenario.h"

static void late_rank(void)
{
    int value = 1;
    MPI_Request request;
    if (rank == 0)
        MPI_Send(NULL, 0, MPI_INT, 1, 0, MPI_COMM_WORLD);
    else
        MPI_Recv(NULL, 0, MPI_INT, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    sleep_ms(rank == 1 ? 400 : 0);
    for (int i = 0; i < 3; i++)
        MPI_Allreduce(MPI_IN_PLACE, &value, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
    CHECK(value == 8);
    MPI_Ibcast(&value, 1, MPI_INT, 0, MPI_COMM_WORLD, &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
}

static void one_rank_paused(void)
{
    int value = rank + 5;
    MPI_Pcontrol(rank);
    MPI_Bcast(&value, 1, MPI_INT, 1, MPI_COMM_WORLD);
    MPI_Pcontrol(1);
    CHECK(value == 6);
}

SCENARIOS(SCENARIO(late_rank), SCENARIO(one_rank_paused))
