/* Messages on communicators whose ranks are not the world's. For 4 ranks. */
#include "scenario.h"

static char buffer[100];

static MPI_Comm split(int colour, int key)
{
    MPI_Comm comm;
    MPI_Comm_split(MPI_COMM_WORLD, colour, key, &comm);
    return comm;
}

static void first_to_second(MPI_Comm comm, int bytes)
{
    int place;
    MPI_Comm_rank(comm, &place);
    if (place == 0)
        MPI_Send(buffer, bytes, MPI_CHAR, 1, 0, comm);
    else if (place == 1)
        MPI_Recv(buffer, 100, MPI_CHAR, MPI_ANY_SOURCE, 0, comm, MPI_STATUS_IGNORE);
}

static void reused_handle(void)
{
    MPI_Comm comm = split(rank % 2, rank);
    MPI_Fint first = MPI_Comm_c2f(comm);
    first_to_second(comm, 10);
    MPI_Comm_free(&comm);

    comm = split(rank / 2, -rank);
    CHECK(MPI_Comm_c2f(comm) == first);
    first_to_second(comm, 20);
    MPI_Comm_free(&comm);
}

/* The receive outlives its communicator, and another is made in the meantime. */
static void freed_before_wait(void)
{
    MPI_Comm reversed = split(0, -rank);
    MPI_Request request = MPI_REQUEST_NULL;
    if (rank == 0)
        MPI_Irecv(buffer, 100, MPI_CHAR, MPI_ANY_SOURCE, 0, reversed, &request);
    else if (rank == 3)
        MPI_Isend(buffer, 10, MPI_CHAR, 3, 0, reversed, &request);
    MPI_Comm_free(&reversed);
    MPI_Comm other = split(0, rank);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    MPI_Comm_free(&other);
}

/* MPI_Mrecv has no communicator among its arguments. */
static void matched_probe(void)
{
    MPI_Comm reversed = split(0, -rank);
    MPI_Message message;
    if (rank == 0) {
        MPI_Mprobe(MPI_ANY_SOURCE, 0, reversed, &message, MPI_STATUS_IGNORE);
        MPI_Mrecv(buffer, 100, MPI_CHAR, &message, MPI_STATUS_IGNORE);
    } else if (rank == 3) {
        MPI_Send(buffer, 10, MPI_CHAR, 3, 0, reversed);
    }
    MPI_Comm_free(&reversed);
}

/* World rank 0 is one group, and ranks 3, 2, 1, in that order, are the other. */
static void intercommunicator(void)
{
    MPI_Comm local = split(rank > 0, -rank), inter;
    MPI_Intercomm_create(local, 0, MPI_COMM_WORLD, rank == 0 ? 3 : 0, 5, &inter);
    for (int remote = 0; rank == 0 && remote < 3; remote++) {
        MPI_Send(buffer, 10 + remote, MPI_CHAR, remote, 0, inter);
        MPI_Recv(buffer, 100, MPI_CHAR, MPI_ANY_SOURCE, 0, inter, MPI_STATUS_IGNORE);
    }
    if (rank > 0) {
        MPI_Recv(buffer, 100, MPI_CHAR, 0, 0, inter, MPI_STATUS_IGNORE);
        MPI_Send(buffer, rank, MPI_CHAR, 0, 0, inter);
    }
    MPI_Comm_free(&inter);
    MPI_Comm_free(&local);
}

static void management(void)
{
    MPI_Comm made[7];
    MPI_Group group;
    MPI_Request request;
    MPI_Comm_group(MPI_COMM_WORLD, &group);
    MPI_Comm_dup(MPI_COMM_WORLD, &made[0]);
    MPI_Comm_idup(MPI_COMM_WORLD, &made[1], &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    MPI_Comm_create(MPI_COMM_WORLD, group, &made[2]);
    MPI_Comm_create_group(MPI_COMM_WORLD, group, 0, &made[3]);
    MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &made[4]);
    MPI_Cart_create(MPI_COMM_WORLD, 2, (int[]){2, 2}, (int[]){0, 0}, 0, &made[5]);
    MPI_Cart_sub(made[5], (int[]){1, 0}, &made[6]);
    first_to_second(made[6], 10);
    for (int i = 0; i < COUNT_OF(made); i++)
        MPI_Comm_free(&made[i]);
    MPI_Group_free(&group);
}

SCENARIOS(SCENARIO(reused_handle), SCENARIO(freed_before_wait), SCENARIO(matched_probe),
          SCENARIO(intercommunicator), SCENARIO(management))
