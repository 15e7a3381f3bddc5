/* A program for the library in foreign_mpi.c. */
#include <stdio.h>

#include "foreign_mpi.h"

int main(int argc, char **argv)
{
    int size, out = 42, in[2] = {0};
    MPI_Status status;
    MPI_Init(&argc, &argv);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    MPI_Sendrecv(&out, 1, MPI_INT, 0, 9, in, 2, MPI_INT, 0, 9, MPI_COMM_WORLD, &status);
    printf("size %d, value %d, tag %d\n", size, in[0], status.tag);
    return MPI_Finalize();
}
