/* The frame of an MPI program whose argument names one of its functions. */
#pragma once

#include <mpi.h>

#include "serial.h"

#define SCENARIOS(...)                                       \
    int main(int argc, char **argv)                          \
    {                                                        \
        const struct scenario all[] = {__VA_ARGS__};         \
        return run_scenario(all, COUNT_OF(all), argc, argv); \
    }

#ifndef THREAD_LEVEL
#define THREAD_LEVEL MPI_THREAD_SINGLE
#endif

static int rank, ranks;

static inline int run_scenario(const struct scenario *all, int count, int argc, char **argv)
{
    int chosen = choose_scenario(all, count, argc, argv), level;
    MPI_Init_thread(&argc, &argv, THREAD_LEVEL, &level);
    CHECK(level >= THREAD_LEVEL);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    all[chosen].run();
    return MPI_Finalize();
}

static inline void barriers(int count)
{
    for (int i = 0; i < count; i++)
        MPI_Barrier(MPI_COMM_SELF);
}
