/* A GPTL program with MPI, in the manner of those that know no gptlmpi.h. Needs three ranks. */
#include <gptl.h>
#include <mpi.h>

#include "check.h"

int main(int argc, char **argv)
{
    int rank, got = -1, arrived;
    CHECK(GPTLinitialize() == 0 && GPTLstart("total") == 0);
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    CHECK(GPTLstartstop_val("work", 2 << rank) == 0);
    for (int i = 0; rank == 2 && i < 64; i++) {
        char name[32];
        snprintf(name, sizeof name, "own%d", i);
        CHECK(GPTLstartstop_val(name, i) == 0);
    }
    CHECK(GPTLbarrier(MPI_COMM_WORLD, "wait") == 0 && GPTLstop("total") == 0);

    /* A receive that would match any message must not get one of the summary's. */
    MPI_Request request;
    MPI_Irecv(&got, 1, MPI_INT, MPI_ANY_SOURCE, MPI_ANY_TAG, MPI_COMM_WORLD, &request);
    CHECK(GPTLpr(rank) == 0 && GPTLpr_summary(MPI_COMM_WORLD) == 0);
    MPI_Test(&request, &arrived, MPI_STATUS_IGNORE);
    CHECK(!arrived);
    MPI_Cancel(&request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    MPI_Finalize();
    CHECK(GPTLpr_summary(MPI_COMM_WORLD) == -1);
    return 0;
}
