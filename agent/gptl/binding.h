/* The program's MPI library, for either ABI and without being linked to one. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* An MPI_Comm as it arrives in a register: Open MPI's pointer, or MPICH's int in its lower half.
 * 0 stands for MPI_COMM_WORLD. */
typedef uintptr_t comm_word;

enum mpi_state {
    NOT_STARTED,
    RUNNING,
    FINALIZED,
    UNKNOWN_ABI
};

struct binding {
    int (*Initialized)(int *flag);
    int (*Finalized)(int *flag);
    int (*Comm_rank)(comm_word comm, int *rank);
    int (*Comm_size)(comm_word comm, int *size);
    int (*Comm_dup)(comm_word comm, comm_word *copy);
    int (*Comm_free)(comm_word *comm);
    int (*Send)(const void *bytes, int count, uintptr_t type, int to, int tag, comm_word comm);
    int (*Recv)(void *bytes, int count, uintptr_t type, int from, int tag, comm_word comm,
                void *status);
    int (*Barrier)(comm_word comm);
    comm_word (*Comm_f2c)(int comm); /* NULL in MPICH, where Fortran has the same handles */
    comm_word world;
    uintptr_t byte;
    bool is_bound;
};

extern struct binding mpi __attribute__((visibility("hidden")));

/* `mpi` is whole once this has said RUNNING. It keeps errno. */
enum mpi_state binding_state(void);

/* 0 while MPI is not running. */
int binding_own_rank(void);
