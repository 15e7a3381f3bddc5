/* How many bytes a call moves. Ask only after the call has succeeded, and only about arguments
 * that MPI did not ignore. */
#pragma once

#include "agent/mpi/abi/abi.h"

extern uint64_t types_epoch PER_ABI(types_epoch);

/* Before a datatype is freed. */
static inline void types_forget(void)
{
    epoch_advance(&types_epoch);
}

uint64_t types_ask_size(MPI_Datatype type) PER_ABI(types_ask_size);

ALWAYS_INLINE uint64_t bytes_of(struct mpi_thread *own, MPI_Count count, MPI_Datatype type)
{
    if (unlikely(count <= 0))
        return 0;
    uint64_t key = (word)type + load_acquire(&types_epoch);
    /* MPICH numbers its types, and Open MPI lays its own out 512 bytes apart. */
    __auto_type known = &own->types[((word)type ^ (word)type >> 9) % LENGTH(own->types)];
    if (unlikely(known->key != key))
        *known = (__typeof__(*known)){key, types_ask_size(type)};
    return (uint64_t)count * known->size;
}

/* One block for each destination. */
struct blocks {
    MPI_Count count;
    const void *counts; /* in place of `count` */
    size_t count_size;
    MPI_Datatype type;
    const MPI_Datatype *types; /* in place of `type` */
};

#define EQUAL(count_, type_) ((struct blocks){.count = (count_), .type = (type_)})
#define VARIED(counts_, type_) \
    ((struct blocks){.counts = (counts_), .count_size = sizeof *(counts_), .type = (type_)})
#define TYPED(counts_, types_) \
    ((struct blocks){.counts = (counts_), .count_size = sizeof *(counts_), .types = (types_)})

uint64_t to_all(struct mpi_thread *own, MPI_Comm comm, struct blocks blocks) PER_ABI(to_all);

/* Leaves out the blocks for neighbours beyond the edge of a grid. */
uint64_t to_neighbours(struct mpi_thread *own, MPI_Comm comm, struct blocks blocks)
    PER_ABI(to_neighbours);

static inline int own_rank(MPI_Comm comm)
{
    int rank = 0;
    abi.Comm_rank(comm, &rank);
    return rank;
}

/* Over an intercommunicator, the root's group has no blocks to gather or to be scattered. */
static inline bool has_no_block(int root)
{
    return root == MPI_ROOT || root == MPI_PROC_NULL;
}
