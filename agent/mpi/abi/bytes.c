#include "agent/mpi/abi/bytes.h"

uint64_t types_epoch = 1;

COLD uint64_t types_ask_size(MPI_Datatype type)
{
    MPI_Count size = 0;
    if (type && type != abi.datatype_null)
        abi.Type_size_x(type, &size);
    return size > 0 ? (uint64_t)size : 0;
}

static uint64_t block_bytes(struct mpi_thread *own, const struct blocks *blocks, int at)
{
    MPI_Count count = blocks->count;
    if (blocks->counts && blocks->count_size == sizeof(int))
        count = ((const int *)blocks->counts)[at];
    else if (blocks->counts)
        count = ((const MPI_Count *)blocks->counts)[at];
    return bytes_of(own, count, blocks->types ? blocks->types[at] : blocks->type);
}

static uint64_t sum_of(struct mpi_thread *own, const struct blocks *blocks, int count)
{
    if (!blocks->counts && count > 0)
        return block_bytes(own, blocks, 0) * (uint64_t)count;
    uint64_t sum = 0;
    for (int at = 0; at < count; at++)
        sum += block_bytes(own, blocks, at);
    return sum;
}

uint64_t to_all(struct mpi_thread *own, MPI_Comm comm, struct blocks blocks)
{
    int inter = 0, size = 0;
    abi.Comm_test_inter(comm, &inter);
    (inter ? abi.Comm_remote_size : abi.Comm_size)(comm, &size);
    return sum_of(own, &blocks, size);
}

static uint64_t to_grid_neighbours(struct mpi_thread *own, MPI_Comm comm,
                                   const struct blocks *blocks)
{
    int dimensions = 0;
    uint64_t sum = 0;
    abi.Cartdim_get(comm, &dimensions);
    for (int dimension = 0; dimension < dimensions; dimension++) {
        int sides[2] = {MPI_PROC_NULL, MPI_PROC_NULL};
        abi.Cart_shift(comm, dimension, 1, &sides[0], &sides[1]);
        for (int side = 0; side < 2; side++) {
            if (sides[side] != MPI_PROC_NULL)
                sum += block_bytes(own, blocks, 2 * dimension + side);
        }
    }
    return sum;
}

uint64_t to_neighbours(struct mpi_thread *own, MPI_Comm comm, struct blocks blocks)
{
    int topology = MPI_UNDEFINED, sources, destinations = 0, weighted;
    abi.Topo_test(comm, &topology);
    if (topology == MPI_CART)
        return to_grid_neighbours(own, comm, &blocks);
    if (topology == MPI_GRAPH)
        abi.Graph_neighbors_count(comm, own_rank(comm), &destinations);
    else if (topology == MPI_DIST_GRAPH)
        abi.Dist_graph_neighbors_count(comm, &sources, &destinations, &weighted);
    return sum_of(own, &blocks, destinations);
}
