/* The calls of the MPI mix as a table, so that one loop can run each variant of them. */
#pragma once

#include <mpi.h>

struct calls {
    __typeof__(MPI_Iprobe) *iprobe;
    __typeof__(MPI_Allreduce) *allreduce;
    __typeof__(MPI_Irecv) *irecv;
    __typeof__(MPI_Send) *send;
    __typeof__(MPI_Wait) *wait;
};

/* The least that any profiler must do: wrappers around `bare` that read the clock twice and add. */
__attribute__((visibility("default"))) struct calls floor_around(struct calls bare);
