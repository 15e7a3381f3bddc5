/* To be preloaded: makes one process believe that it is rank 0 of $WORLD_SIZE. Its sends go
 * nowhere. Any other communicator has the even ranks in rising order, then the odd ones falling. */
#include <mpi.h>
#include <stdint.h>

#include "check.h"

enum group {
    WORLD = 1,
    FOLDED,
    INCLUDED, /* the last that was made by PMPI_Group_incl */
};

static int included[64], included_count;

static int world_size(void)
{
    static int size;
    const char *text = size ? NULL : getenv("WORLD_SIZE");
    return text ? size = (int)strtol(text, NULL, 10) : size;
}

static MPI_Group handle_of(enum group group)
{
    return (MPI_Group)(intptr_t)group;
}

int PMPI_Comm_size(MPI_Comm comm, int *size)
{
    *size = comm == MPI_COMM_SELF ? 1 : world_size();
    return MPI_SUCCESS;
}

int PMPI_Comm_group(MPI_Comm comm, MPI_Group *group)
{
    *group = handle_of(comm == MPI_COMM_WORLD ? WORLD : FOLDED);
    return MPI_SUCCESS;
}

int PMPI_Group_size(MPI_Group group, int *size)
{
    *size = group == handle_of(INCLUDED) ? included_count : world_size();
    return MPI_SUCCESS;
}

int PMPI_Group_free(MPI_Group *group)
{
    *group = MPI_GROUP_NULL;
    return MPI_SUCCESS;
}

int PMPI_Group_incl(MPI_Group group, int n, const int ranks[], MPI_Group *newgroup)
{
    CHECK(group == handle_of(WORLD) && n <= COUNT_OF(included));
    memcpy(included, ranks, n * sizeof *ranks);
    included_count = n;
    *newgroup = handle_of(INCLUDED);
    return MPI_SUCCESS;
}

static int place_among_included(int member, int likely)
{
    for (int i = 0; i < included_count; i++) {
        if (included[(likely + i) % included_count] == member)
            return (likely + i) % included_count;
    }
    return MPI_UNDEFINED;
}

int PMPI_Group_translate_ranks(MPI_Group group1, int n, const int ranks1[], MPI_Group group2,
                               int ranks2[])
{
    for (int i = 0; i < n; i++) {
        int member = ranks1[i], size = world_size();
        if (group1 == handle_of(FOLDED))
            member = member < size / 2 ? 2 * member : 2 * (size - member) - 1;
        ranks2[i] = group2 == handle_of(WORLD) ? member : place_among_included(member, i);
    }
    return MPI_SUCCESS;
}

int MPI_Send(const void *buf, int count, MPI_Datatype datatype, int dest, int tag, MPI_Comm comm)
{
    (void)buf, (void)count, (void)datatype, (void)tag, (void)comm;
    return dest < world_size() ? MPI_SUCCESS : MPI_ERR_RANK;
}
