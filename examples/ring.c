/* Passes a block round a ring of ranks, with its phases marked as regions.
 *
 *     mpicc -g -O2 ring.c $(pkg-config --cflags --libs perfd) -o ring
 *     mpirun -n 4 ./ring
 *     perfq calltree
 */
#include <mpi.h>
#include <perfd.h>
#include <stdio.h>

#define LENGTH 100000
#define LAPS 50

static double block[LENGTH];

/* Higher ranks have more to do, so that the others wait in `pass`. */
static void compute(int rank)
{
    perfd_begin("compute");
    for (int sweep = 0; sweep <= rank; sweep++) {
        for (int i = 0; i < LENGTH; i++)
            block[i] += 1;
    }
    perfd_end("compute");
}

static void pass(int rank, int ranks)
{
    perfd_begin("pass");
    MPI_Sendrecv_replace(block, LENGTH, MPI_DOUBLE, (rank + 1) % ranks, 0,
                         (rank + ranks - 1) % ranks, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    perfd_end("pass");
}

int main(int argc, char **argv)
{
    int rank, ranks;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);

    perfd_handle lap = perfd_handle_of("lap");
    for (int i = 0; i < LAPS; i++) {
        perfd_begin_handle(lap);
        for (int step = 0; step < ranks; step++) {
            compute(rank);
            pass(rank, ranks);
        }
        perfd_end_handle(lap);
    }

    if (rank == 0)
        printf("%d laps added %.0f to each element, in %.3f s\n", LAPS, block[0],
               perfd_seconds("lap"));
    return MPI_Finalize();
}
