/* usage: mix ROUNDS REPEATS
 *
 * Times five MPI calls on one rank: bare, under the floor, and through whatever tool is preloaded.
 * Prints a line for each round with those three times, in nanoseconds for the five calls. */
#include <dlfcn.h>
#include <err.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#include "calls.h"

enum {
    BARE,
    FLOOR,
    TOOL,
    VARIANTS
};

static void *find(void *library, const char *name)
{
    void *address = dlsym(library, name);
    if (!address)
        errx(1, "%s", dlerror());
    return address;
}

#define CALLS_IN(library, prefix)                                          \
    (struct calls)                                                         \
    {                                                                      \
        find(library, prefix "Iprobe"), find(library, prefix "Allreduce"), \
            find(library, prefix "Irecv"), find(library, prefix "Send"),   \
            find(library, prefix "Wait"),                                  \
    }

/* A tool may take the PMPI_ names too, so bare calls must come from the library's own handle. */
static void *mpi_library(void)
{
    Dl_info info;
    if (!dladdr(find(RTLD_DEFAULT, "ompi_mpi_finalize"), &info))
        errx(1, "cannot find Open MPI's library");
    return dlopen(info.dli_fname, RTLD_NOW | RTLD_NOLOAD);
}

static double now_ns(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * 1e9 + now.tv_nsec;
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
