#include "agent/gptl/binding.h"

#include <dlfcn.h>

#include "agent/api/bridge.h"
#include "support/cleanup.h"

/* Fixed by MPICH's ABI. Open MPI's are the addresses of variables. */
#define MPICH_COMM_WORLD 0x44000000
#define MPICH_BYTE 0x4c00010d

#define FIND(name) (mpi.name = (__typeof__(mpi.name))perfd_bridge_mpi_function("PMPI_" #name))

struct binding mpi;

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

enum mpi_state binding_state(void)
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

int binding_own_rank(void)
{
    int rank = 0;
    if (binding_state() == RUNNING)
        mpi.Comm_rank(mpi.world, &rank);
    return rank;
}
