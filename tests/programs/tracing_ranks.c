/* Two ranks that do much before MPI_Init, and whose reduction calls back into the program. */
#include <mpi.h>
#include <perfd.h>

#include "check.h"

/* NOLINTNEXTLINE(readability-non-const-parameter): MPI gives the type. */
static void add(void *in, void *sum, int *count, MPI_Datatype *type)
{
    (void)type;
    perfd_begin("add");
    for (int i = 0; i < *count; i++)
        ((int *)sum)[i] += ((int *)in)[i];
    perfd_end("add");
}

int main(int argc, char **argv)
{
    for (int i = 0; i < 100; i++) {
        perfd_begin("early");
        perfd_end("early");
    }
    pause_at("init");
    MPI_Init(&argc, &argv);
    int rank, out[3] = {1, 2, 3}, in[3];
    MPI_Op op;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Op_create(add, 1, &op);
    /* The second time round, the calls take their direct wrappers. */
    for (int tag = 5; tag <= 6; tag++) {
        MPI_Sendrecv(out, 3, MPI_INT, 1 - rank, tag, in, 3, MPI_INT, 1 - rank, tag, MPI_COMM_WORLD,
                     MPI_STATUS_IGNORE);
        MPI_Allreduce(out, in, 1, MPI_INT, op, MPI_COMM_WORLD);
    }
    CHECK(in[0] == 2);
    return MPI_Finalize();
}
