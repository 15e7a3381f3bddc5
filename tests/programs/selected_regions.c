/* Regions and MPI calls, for a selection file to pick from. */
#include <mpi.h>
#include <perfd.h>

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    perfd_begin("solve");
    for (int step = 0; step < 3; step++) {
        perfd_begin("time step");
        perfd_begin("halo");
        perfd_end("halo");
        MPI_Barrier(MPI_COMM_WORLD);
        perfd_end("time step");
    }
    perfd_end("solve");
    return MPI_Finalize();
}
