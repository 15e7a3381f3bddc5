#include "agent/gptl/ranks.h"

#include "agent/gptl/faults.h"

#define TAG 0

/* 1 if MPI can be used, 0 if the program does without, and -1 after an error. */
static int prepare(comm_word *comm, const char *function)
{
    switch (binding_state()) {
    case NOT_STARTED:
        return 0;
    case FINALIZED:
        return fault_error(function, "it must be called before MPI_Finalize");
    case UNKNOWN_ABI:
        return fault_error(function, "this MPI has the ABI of neither Open MPI nor MPICH");
    default:
        *comm = mpi.Comm_f2c ? *comm : (uint32_t)*comm;
        *comm = *comm ? *comm : mpi.world;
        return 1;
    }
}

int ranks_open(struct ranks *ranks, comm_word comm, const char *function)
{
    *ranks = (struct ranks){.count = 1};
    int usable = prepare(&comm, function);
    if (usable <= 0)
        return usable;
    if (mpi.Comm_rank(comm, &ranks->own) || mpi.Comm_size(comm, &ranks->count) ||
        mpi.Comm_dup(comm, &ranks->comm))
        return fault_error(function, "MPI refuses the communicator");
    return 0;
}

void ranks_close(struct ranks *ranks)
{
    if (ranks->comm)
        mpi.Comm_free(&ranks->comm);
}

bool ranks_send(const struct ranks *ranks, int to, const void *bytes, size_t size)
{
    return mpi.Send(bytes, (int)size, mpi.byte, to, TAG, ranks->comm) == 0;
}

bool ranks_receive(const struct ranks *ranks, int from, void *bytes, size_t room)
{
    uint64_t status[8]; /* larger than either library's MPI_Status */
    return mpi.Recv(bytes, (int)room, mpi.byte, from, TAG, ranks->comm, status) == 0;
}

int ranks_barrier(comm_word comm, const char *function)
{
    int usable = prepare(&comm, function);
    if (usable <= 0)
        return usable;
    int code = mpi.Barrier(comm);
    return code ? fault_error(function, "MPI_Barrier returned %d", code) : 0;
}

comm_word ranks_comm_from_fortran(int comm)
{
    return binding_state() == RUNNING && mpi.Comm_f2c ? mpi.Comm_f2c(comm) : (comm_word)comm;
}
