/* usage: pingpong ROUNDS REPEATS
 *
 * Two ranks pass 8 bytes back and forth: bare, and through whatever tool is preloaded. Rank 0
 * prints a line for each round with those two times, in nanoseconds for one way. */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>

#include "bare.h"

enum {
    BARE,
    TOOL,
    VARIANTS
};

struct calls {
    __typeof__(MPI_Send) *send;
    __typeof__(MPI_Recv) *receive;
};

static __attribute__((noinline)) double time_way(const struct calls *mpi, int rank, int repeats)
{
    double ball = 1, start = now_ns();
    for (int i = 0; i < repeats; i++) {
        if (rank == 0)
            mpi->send(&ball, 1, MPI_DOUBLE, 1, 0, MPI_COMM_WORLD);
        mpi->receive(&ball, 1, MPI_DOUBLE, !rank, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
        if (rank == 1)
            mpi->send(&ball, 1, MPI_DOUBLE, 0, 0, MPI_COMM_WORLD);
    }
    return (now_ns() - start) / repeats / 2;
}

int main(int argc, char **argv)
{
    if (argc != 3)
        errx(2, "usage: pingpong ROUNDS REPEATS");
    int rounds = atoi(argv[1]), repeats = atoi(argv[2]), rank;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);

    void *library = mpi_library();
    const struct calls variants[VARIANTS] = {
        [BARE] = {find(library, "PMPI_Send"), find(library, "PMPI_Recv")},
        [TOOL] = {find(RTLD_DEFAULT, "MPI_Send"), find(RTLD_DEFAULT, "MPI_Recv")},
    };
    if (variants[TOOL].send == variants[BARE].send)
        errx(1, "no tool is preloaded");

    for (int round = 0; round < rounds; round++) {
        double ns[VARIANTS];
        for (int turn = 0; turn < VARIANTS; turn++) {
            int variant = (round + turn) % VARIANTS;
            ns[variant] = time_way(&variants[variant], rank, repeats);
        }
        if (rank == 0)
            printf("round %.2f %.2f\n", ns[BARE], ns[TOOL]);
    }
    return MPI_Finalize();
}
