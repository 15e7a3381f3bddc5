/* Each rank works in a function of its own, and then inside an MPI call. */
#include "busy.h"
#include "scenario.h"

OWN_FUNCTION static void on_first(void)
{
    BUSY(0.4);
}

OWN_FUNCTION static void on_second(void)
{
    BUSY(0.2);
}

// NOLINTNEXTLINE(readability-non-const-parameter): MPI fixes the types
static void slow_sum(void *in, void *out, int *count, MPI_Datatype *type)
{
    (void)in, (void)out, (void)count, (void)type;
    BUSY(0.2);
}

OWN_FUNCTION static void work(void)
{
    int in = 0, out = 0;
    MPI_Op op;
    MPI_Op_create(slow_sum, 1, &op);
    if (rank == 0)
        on_first();
    else
        on_second();
    MPI_Reduce_local(&in, &out, 1, MPI_INT, op);
    MPI_Op_free(&op);
}

SCENARIOS(SCENARIO(work))
