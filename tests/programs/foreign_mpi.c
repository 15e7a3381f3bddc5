/* With -DPROFILING_NAMES it has PMPI_ names as a real library does; without, it is a stub. */
#include "foreign_mpi.h"
#include "check.h"

int MPI_Init(int *argc, char ***argv)
{
    CHECK(*argc == 1 && (*argv)[1] == NULL);
    return 0;
}

int MPI_Comm_size(long comm, int *size)
{
    CHECK(comm == MPI_COMM_WORLD);
    *size = 1;
    return 0;
}

int MPI_Sendrecv(const void *out, int out_count, long out_type, int to, int out_tag, void *in,
                 int in_count, long in_type, int from, int in_tag, long comm, MPI_Status *status)
{
    CHECK(out_type == MPI_INT && in_type == MPI_INT && comm == MPI_COMM_WORLD);
    CHECK(to == 0 && from == 0 && out_tag == in_tag && out_count <= in_count);
    memcpy(in, out, out_count * sizeof(int));
    *status = (MPI_Status){0, (short)in_tag};
    return 0;
}

int MPI_Finalize(void)
{
    return 3;
}

#ifdef PROFILING_NAMES
#define ALIAS(name) extern __typeof__(name) P##name __attribute__((alias(#name)))
ALIAS(MPI_Init);
ALIAS(MPI_Comm_size);
ALIAS(MPI_Sendrecv);
ALIAS(MPI_Finalize);
#endif
