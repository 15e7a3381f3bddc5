#include "agent/gptl/ranks.h"

#include <dlfcn.h>

#include "agent/api/bridge.h"
#include "agent/gptl/faults.h"
#include "support/cleanup.h"

/* Fixed by MPICH's ABI. Open MPI's are the addresses of variables. */
#define MPICH_COMM_WORLD 0x44000000
#define MPICH_BYTE 0x4c00010d

#define TAG 0

#define FIND(name) (mpi.name = (__typeof__(mpi.name))perfd_bridge_mpi_function("PMPI_" #name))

enum state {
    NOT_STARTED,
    RUNNING,
    FINALIZED,
    UNKNOWN_ABI
};

static struct {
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
} mpi;

static bool find_handles(void)
{
    if ((mpi.world = (comm_word)perfd_bridge_mpi_variable("ompi_mpi_comm_world")))
        return (mpi.byte = (uintptr_t)perfd_bridge_mpi_variable("ompi_mpi_byte")) && FIND(Comm_f2c);
    mpi.world = MPICH_COMM_WORLD;
    mpi.byte = MPICH_BYTE;
    return perfd_bridge_mpi_function("MPIR_Dup_fn");
}

static bool bind(void)
{
    if (!load_acquire(&mpi.is_bound))
        store_release(
            &mpi.is_bound,
            find_handles() && FIND(Comm_rank) && FIND(Comm_size) && FIND(Comm_dup) &&
                FIND(Comm_free) && FIND(Send) && FIND(Recv) &&
                (mpi.Barrier = (__typeof__(mpi.Barrier))dlsym(RTLD_DEFAULT, "MPI_Barrier")));
    return mpi.is_bound;
}

static enum state state_of_mpi(void)
{
    KEEP_ERRNO;
    int started = 0, ended = 0;
    if (load_acquire(&mpi.is_bound) || (FIND(Initialized) && FIND(Finalized))) {
        mpi.Initialized(&started);
        mpi.Finalized(&ended);
    }
    if (!started || ended)
        return started ? FINALIZED : NOT_STARTED;
    return bind() ? RUNNING : UNKNOWN_ABI;
}

/* 1 if MPI can be used, 0 if the program does without, and -1 after an error. */
static int prepare(comm_word *comm, const char *function)
{
    switch (state_of_mpi()) {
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
    return state_of_mpi() == RUNNING && mpi.Comm_f2c ? mpi.Comm_f2c(comm) : (comm_word)comm;
}

int ranks_own_in_world(void)
{
    int rank = 0;
    if (state_of_mpi() == RUNNING)
        mpi.Comm_rank(mpi.world, &rank);
    return rank;
}
