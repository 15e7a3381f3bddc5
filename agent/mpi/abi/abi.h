/* One MPI library's ABI. The files in this folder are compiled once for each, against its mpi.h
 * but never linked with it: all of its symbols are looked up at run time. */
#pragma once

#include <mpi.h>

#include "agent/mpi/call.h"

/* Gives a declaration a linker name of its own for each ABI. */
#define PER_ABI(name) __asm__(ABI "_" #name) __attribute__((visibility("hidden")))

/* The agent's own questions. None of them communicates, but the barrier of sync.h. */
#define ABI_QUERIES(X)            \
    X(Barrier)                    \
    X(Cart_shift)                 \
    X(Cartdim_get)                \
    X(Comm_get_errhandler)        \
    X(Comm_group)                 \
    X(Comm_rank)                  \
    X(Comm_remote_group)          \
    X(Comm_remote_size)           \
    X(Comm_set_errhandler)        \
    X(Comm_size)                  \
    X(Comm_test_inter)            \
    X(Dist_graph_neighbors_count) \
    X(Errhandler_free)            \
    X(Error_class)                \
    X(Get_library_version)        \
    X(Graph_neighbors_count)      \
    X(Group_free)                 \
    X(Group_incl)                 \
    X(Group_rank)                 \
    X(Group_size)                 \
    X(Group_translate_ranks)      \
    X(Initialized)                \
    X(Query_thread)               \
    X(Request_get_status)         \
    X(Topo_test)                  \
    X(Type_size_x)                \
    X(Win_get_group)

struct abi {
#define ABI_MEMBER(name) __typeof__(&PMPI_##name) name;
    ABI_QUERIES(ABI_MEMBER)
    MPI_Comm comm_world, comm_self, comm_null;
    MPI_Request request_null, request_done;
    MPI_Datatype datatype_null;
    char title[128];
};

extern struct abi abi PER_ABI(abi);

/* Fills that in. False if the loaded library has another ABI. */
bool abi_find(void) PER_ABI(abi_find);

/* True, with its status, if a request has ended well. It stays as it is. */
bool request_has_ended(MPI_Request handle, MPI_Status *status) PER_ABI(request_has_ended);

/* A status is part of the ABI, and reading it costs less than asking. */
#if defined(OPEN_MPI)

static inline uint64_t status_bytes(const MPI_Status *status)
{
    return status->_ucount;
}

static inline bool status_cancelled(const MPI_Status *status)
{
    return status->_cancelled;
}

/* True for the handle that many requests get which are complete from the start. */
static inline bool request_is_done(MPI_Request handle)
{
    return handle == abi.request_done;
}

#elif defined(MPICH)

static inline uint64_t status_bytes(const MPI_Status *status)
{
    return (uint64_t)((unsigned)status->count_hi_and_cancelled >> 1) << 32 |
           (unsigned)status->count_lo;
}

static inline bool status_cancelled(const MPI_Status *status)
{
    return status->count_hi_and_cancelled & 1;
}

/* The top two bits mark a built-in handle. */
static inline bool request_is_done(MPI_Request handle)
{
    return (unsigned)handle >> 30 == 1;
}

#else
#error "this mpi.h is neither Open MPI's nor that of MPICH or a derivative"
#endif
