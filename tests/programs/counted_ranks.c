/* Rank N touches 1000 x (N + 1) pages of its own, and 500 inside MPI, in an operator. */
#include <mpi.h>

#include "pages.h"

static void touch_inside(void *in, void *out, int *count, MPI_Datatype *type)
{
    (void)in, (void)out, (void)count, (void)type;
    touch(100);
}

int main(int argc, char **argv)
{
    touch(20000);
    MPI_Init(&argc, &argv);
    int rank, in = 0, out = 0;
    MPI_Op operator;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Op_create(touch_inside, 1, &operator);
    for (int i = 0; i < 5; i++) {
        MPI_Reduce_local(&in, &out, 1, MPI_INT, operator);
        touch(200L * (rank + 1));
        MPI_Comm_size(MPI_COMM_WORLD, &out);
    }
    return MPI_Finalize();
}
