/* A library whose inner function has the name that -DINNER gives it. */
#ifdef WITH_MPI
#include <mpi.h>
#endif

static void INNER(void)
{ /* the inner line */
#ifdef WITH_MPI
    MPI_Barrier(MPI_COMM_SELF);
#endif
}

void enter_plugin(void)
{
    INNER();
}
