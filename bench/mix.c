/* usage: mix ROUNDS REPEATS
 *
 * Times five MPI calls on one rank: bare, under the floor, and through whatever tool is preloaded.
 * Prints a line for each round with those three times, in nanoseconds for the five calls. */
#include <stdio.h>
#include <stdlib.h>

#include "bare.h"
#include "calls.h"

enum {
    BARE,
    FLOOR,
    TOOL,
    VARIANTS
};

#define CALLS_IN(library, prefix)                                          \
    (struct calls)                                                         \
    {                                                                      \
        find(library, prefix "Iprobe"), find(library, prefix "Allreduce"), \
            find(library, prefix "Irecv"), find(library, prefix "Send"),   \
            find(library, prefix "Wait"),                                  \
    }

static __attribute__((noinline)) double time_mix(const struct calls *mpi, int repeats)
{
    double out = 1, in, start = now_ns();
    for (int i = 0; i < repeats; i++) {
        MPI_Request request;
        int found;
        mpi->iprobe(0, 1, MPI_COMM_WORLD, &found, MPI_STATUS_IGNORE);
        mpi->allreduce(&out, &in, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
        mpi->irecv(&in, 1, MPI_DOUBLE, 0, 0, MPI_COMM_WORLD, &request);
        mpi->send(&out, 1, MPI_DOUBLE, 0, 0, MPI_COMM_WORLD);
        mpi->wait(&request, MPI_STATUS_IGNORE);
    }
    return (now_ns() - start) / repeats;
}

int main(int argc, char **argv)
{
    if (argc != 3)
        errx(2, "usage: mix ROUNDS REPEATS");
    int rounds = atoi(argv[1]), repeats = atoi(argv[2]);
    MPI_Init(&argc, &argv);

    void *library = mpi_library();
    struct calls variants[VARIANTS];
    variants[BARE] = CALLS_IN(library, "PMPI_");
    variants[FLOOR] = floor_around(variants[BARE]);
    variants[TOOL] = CALLS_IN(RTLD_DEFAULT, "MPI_");
    if (variants[TOOL].send == variants[BARE].send)
        errx(1, "no tool is preloaded");

    for (int round = 0; round < rounds; round++) {
        double ns[VARIANTS];
        for (int turn = 0; turn < VARIANTS; turn++) {
            int variant = (round + turn) % VARIANTS;
            ns[variant] = time_mix(&variants[variant], repeats);
        }
        printf("round %.2f %.2f %.2f\n", ns[BARE], ns[FLOOR], ns[TOOL]);
    }
    return MPI_Finalize();
}
