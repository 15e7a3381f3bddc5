/* Rank r holds r + 1 MB, and keeps one block of 100 B. */
#include "scenario.h"

static void *volatile kept;

static void *volatile early;

__attribute__((constructor)) static void before_mpi(void)
{
    if (getenv("EARLY"))
        early = malloc(200000000);
}

static void field(void)
{
    kept = malloc((rank + 1) * 1000000UL);
    MPI_Comm copy;
    MPI_Comm_dup(MPI_COMM_WORLD, &copy);
    MPI_Sendrecv_replace(kept, 1, MPI_INT, 1 - rank, 0, 1 - rank, 0, copy, MPI_STATUS_IGNORE);
    MPI_Comm_free(&copy);
    free(kept);
    kept = malloc(100);
}

SCENARIOS(SCENARIO(field))
