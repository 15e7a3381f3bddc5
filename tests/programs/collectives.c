/* Every collective, on 3 ranks, in the form chosen with -DNONBLOCKING, -DPERSISTENT or -DLARGE.
 * Arguments that the standard says are ignored are null. */
#include "scenario.h"

#if defined(NONBLOCKING)
#define CALL(Name, name, ...)                  \
    do {                                       \
        MPI_Request request;                   \
        MPI_I##name(__VA_ARGS__, &request);    \
        MPI_Wait(&request, MPI_STATUS_IGNORE); \
    } while (0)
#elif defined(PERSISTENT)
#define CALL(Name, name, ...)                                    \
    do {                                                         \
        MPI_Request request;                                     \
        MPI_##Name##_init(__VA_ARGS__, MPI_INFO_NULL, &request); \
        for (int round = 0; round < 2; round++) {                \
            MPI_Start(&request);                                 \
            MPI_Wait(&request, MPI_STATUS_IGNORE);               \
        }                                                        \
        MPI_Request_free(&request);                              \
    } while (0)
#elif defined(LARGE)
#define CALL(Name, name, ...) MPI_##Name##_c(__VA_ARGS__)
#else
#define CALL(Name, name, ...) MPI_##Name(__VA_ARGS__)
#endif

/* MPICH 4.0's persistent scatter fails within a group, with or without a profiler. */
#ifdef PERSISTENT
#define SCATTER(...) (void)0
#else
#define SCATTER(...) CALL(Scatter, scatter, __VA_ARGS__)
#endif

#ifdef LARGE
typedef MPI_Count count_type;
typedef MPI_Aint place_type;
#else
typedef int count_type;
typedef int place_type;
#endif

#define WORLD MPI_COMM_WORLD
#define NO_TYPE MPI_DATATYPE_NULL

static int out[300], in[300];
static const count_type rising[] = {1, 2, 3}, ones[] = {1, 1, 1};
static const place_type places[] = {0, 16, 32};

/* The root is rank 1. */
static void rooted(void)
{
    CALL(Bcast, bcast, in, 5, MPI_INT, 1, WORLD);
    CALL(Reduce, reduce, out, rank == 1 ? in : NULL, 6, MPI_INT, MPI_SUM, 1, WORLD);
    if (rank == 1) {
        CALL(Gather, gather, out, 7, MPI_INT, in, 7, MPI_INT, 1, WORLD);
        SCATTER(out, 8, MPI_INT, in, 8, MPI_INT, 1, WORLD);
        CALL(Gatherv, gatherv, out, 2, MPI_INT, in, rising, places, MPI_INT, 1, WORLD);
        CALL(Scatterv, scatterv, out, rising, places, MPI_SHORT, in, 2, MPI_SHORT, 1, WORLD);
    } else {
        CALL(Gather, gather, out, 7, MPI_INT, NULL, 99, NO_TYPE, 1, WORLD);
        SCATTER(NULL, 99, NO_TYPE, in, 8, MPI_INT, 1, WORLD);
        CALL(Gatherv, gatherv, out, rank + 1, MPI_INT, NULL, NULL, NULL, NO_TYPE, 1, WORLD);
        CALL(Scatterv, scatterv, NULL, NULL, NULL, NO_TYPE, in, rank + 1, MPI_SHORT, 1, WORLD);
    }
}

static void rooted_in_place(void)
{
    if (rank != 1) {
        rooted();
        return;
    }
    CALL(Bcast, bcast, in, 5, MPI_INT, 1, WORLD);
    CALL(Reduce, reduce, MPI_IN_PLACE, in, 6, MPI_INT, MPI_SUM, 1, WORLD);
    CALL(Gather, gather, MPI_IN_PLACE, 99, NO_TYPE, in, 7, MPI_INT, 1, WORLD);
    SCATTER(out, 8, MPI_INT, MPI_IN_PLACE, 99, NO_TYPE, 1, WORLD);
    CALL(Gatherv, gatherv, MPI_IN_PLACE, 99, NO_TYPE, in, rising, places, MPI_INT, 1, WORLD);
    CALL(Scatterv, scatterv, out, rising, places, MPI_SHORT, MPI_IN_PLACE, 99, NO_TYPE, 1, WORLD);
}

static void reductions(const void *from)
{
    CALL(Allreduce, allreduce, from, in, 9, MPI_INT, MPI_SUM, WORLD);
    CALL(Scan, scan, from, in, 10, MPI_INT, MPI_SUM, WORLD);
    CALL(Exscan, exscan, from, in, 11, MPI_INT, MPI_SUM, WORLD);
    CALL(Reduce_scatter, reduce_scatter, from, in, rising, MPI_INT, MPI_SUM, WORLD);
    CALL(Reduce_scatter_block, reduce_scatter_block, from, in, 4, MPI_INT, MPI_SUM, WORLD);
}

static void unrooted(void)
{
    const count_type mine[] = {rank + 1, rank + 1, rank + 1};
    const MPI_Datatype sent[] = {MPI_CHAR, MPI_INT, MPI_DOUBLE};
    const MPI_Datatype received[] = {sent[rank], sent[rank], sent[rank]};
    reductions(out);
    CALL(Allgather, allgather, out, 3, MPI_INT, in, 3, MPI_INT, WORLD);
    CALL(Allgatherv, allgatherv, out, rank + 1, MPI_INT, in, rising, places, MPI_INT, WORLD);
    CALL(Alltoall, alltoall, out, 5, MPI_INT, in, 5, MPI_INT, WORLD);
    CALL(Alltoallv, alltoallv, out, mine, places, MPI_INT, in, rising, places, MPI_INT, WORLD);
    CALL(Alltoallw, alltoallw, out, ones, places, sent, in, ones, places, received, WORLD);
}

static void unrooted_in_place(void)
{
    const count_type shared[] = {rank + 1, rank + 2, rank + 3};
    const MPI_Datatype types[] = {MPI_SHORT, MPI_SHORT, MPI_SHORT};
    reductions(MPI_IN_PLACE);
    CALL(Allgather, allgather, MPI_IN_PLACE, 99, NO_TYPE, in, 3, MPI_INT, WORLD);
    CALL(Allgatherv, allgatherv, MPI_IN_PLACE, 99, NO_TYPE, in, rising, places, MPI_INT, WORLD);
    CALL(Alltoall, alltoall, MPI_IN_PLACE, 99, NO_TYPE, in, 5, MPI_INT, WORLD);
    CALL(Alltoallv, alltoallv, MPI_IN_PLACE, NULL, NULL, NO_TYPE, in, shared, places, MPI_INT,
         WORLD);
    CALL(Alltoallw, alltoallw, MPI_IN_PLACE, NULL, NULL, NULL, in, shared, places, types, WORLD);
}

static void with_neighbours(MPI_Comm comm)
{
    const count_type twos[] = {2, 2}, threes[] = {3, 3};
    const MPI_Aint offsets[] = {0, 32};
    const MPI_Datatype types[] = {MPI_DOUBLE, MPI_DOUBLE};
    CALL(Neighbor_allgather, neighbor_allgather, out, 1, MPI_INT, in, 1, MPI_INT, comm);
    CALL(Neighbor_allgatherv, neighbor_allgatherv, out, 2, MPI_INT, in, twos, places, MPI_INT,
         comm);
    CALL(Neighbor_alltoall, neighbor_alltoall, out, 5, MPI_INT, in, 5, MPI_INT, comm);
    CALL(Neighbor_alltoallv, neighbor_alltoallv, out, threes, places, MPI_INT, in, threes, places,
         MPI_INT, comm);
    CALL(Neighbor_alltoallw, neighbor_alltoallw, out, twos, offsets, types, in, twos, offsets,
         types, comm);
    MPI_Comm_free(&comm);
}

static void ring(void)
{
    MPI_Comm comm;
    MPI_Cart_create(WORLD, 1, &ranks, (int[]){1}, 0, &comm);
    with_neighbours(comm);
}

/* 0 - 1 - 2 */
static void chain(void)
{
    MPI_Comm comm;
    MPI_Graph_create(WORLD, 3, (int[]){1, 3, 4}, (int[]){1, 0, 2, 1}, 0, &comm);
    with_neighbours(comm);
}

/* Each rank sends to all the higher ones. */
static void upwards(void)
{
    const int all[] = {0, 1, 2, 0}, weights[] = {1, 1};
    MPI_Comm comm;
    MPI_Dist_graph_create_adjacent(WORLD, rank, all, weights, 2 - rank, &all[rank + 1], weights,
                                   MPI_INFO_NULL, 0, &comm);
    with_neighbours(comm);
}

/* Ranks 0 and 1 are one group, with the root at 0, and rank 2 is the other. */
static void between_groups(void)
{
    MPI_Comm local, inter;
    MPI_Comm_split(WORLD, rank / 2, rank, &local);
    MPI_Intercomm_create(local, 0, WORLD, rank < 2 ? 2 : 0, 0, &inter);
    const int root = (int[]){MPI_ROOT, MPI_PROC_NULL, 0}[rank];
    CALL(Bcast, bcast, in, 5, MPI_INT, root, inter);
    CALL(Gather, gather, out, 7, MPI_INT, in, 7, MPI_INT, root, inter);
    CALL(Scatter, scatter, out, 8, MPI_INT, in, 8, MPI_INT, root, inter);
    CALL(Allreduce, allreduce, out, in, 9, MPI_INT, MPI_SUM, inter);
    CALL(Allgather, allgather, out, rank < 2 ? 1 : 4, MPI_INT, in, rank < 2 ? 4 : 1, MPI_INT,
         inter);
    CALL(Alltoall, alltoall, out, 5, MPI_INT, in, 5, MPI_INT, inter);
    CALL(Alltoallv, alltoallv, out, ones, places, MPI_INT, in, ones, places, MPI_INT, inter);
    MPI_Comm_free(&inter);
    MPI_Comm_free(&local);
}

SCENARIOS(SCENARIO(rooted), SCENARIO(rooted_in_place), SCENARIO(unrooted),
          SCENARIO(unrooted_in_place), SCENARIO(ring), SCENARIO(chain), SCENARIO(upwards),
          SCENARIO(between_groups))
