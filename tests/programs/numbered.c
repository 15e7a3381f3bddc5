/* Messages that are matched in every way. In `everything` no two have the same size, so a send and
 * a receive belong together only if their sizes are equal. */
#include <malloc.h>
#include <stdbool.h>

#include "scenario.h"

#define IGNORE MPI_STATUS_IGNORE
#define WORLD MPI_COMM_WORLD
#define ROOM 4096

static MPI_Status statuses[6];
static char out[ROOM], in[8][ROOM];

static int next_size(void)
{
    static int sent;
    return ++sent * 3 + rank;
}

static void send(int to, int tag, MPI_Comm comm)
{
    MPI_Send(out, next_size(), MPI_BYTE, to, tag, comm);
}

static void receive(int from, int tag, MPI_Comm comm)
{
    MPI_Recv(in[7], ROOM, MPI_BYTE, from, tag, comm, IGNORE);
}

static MPI_Request post(int place, int from, int tag)
{
    MPI_Request request;
    MPI_Irecv(in[place], ROOM, MPI_BYTE, from, tag, WORLD, &request);
    return request;
}

static void send_to_1(int count, int tag)
{
    for (int i = 0; rank == 0 && i < count; i++)
        send(1, tag, WORLD);
}

/* 4 messages */
static void ended_in_reverse(void)
{
    send_to_1(4, 1);
    if (rank != 1)
        return;
    MPI_Request requests[] = {post(0, 0, 1), post(1, MPI_ANY_SOURCE, 1), post(2, 0, MPI_ANY_TAG)};
    receive(0, 1, WORLD);
    for (int i = COUNT_OF(requests); i-- > 0;)
        MPI_Wait(&requests[i], IGNORE);
}

/* 2 messages, and 2 receives that take none */
static void cancelled(void)
{
    MPI_Request requests[3];
    if (rank == 1) {
        for (int i = 0; i < 3; i++)
            requests[i] = post(i, 0, 2);
        MPI_Cancel(&requests[0]);
        MPI_Cancel(&requests[1]);
        MPI_Request_free(&requests[1]);
    }
    MPI_Barrier(WORLD);
    send_to_1(2, 2);
    if (rank == 1) {
        receive(0, 2, WORLD);
        MPI_Waitall(3, requests, statuses);
    }
}

/* 6 messages */
static void from_any_source(void)
{
    MPI_Request requests[6];
    int index, done = 0, indices[6];
    for (int i = 0; i < (rank == 1 ? 6 : 3); i++) {
        if (rank == 1)
            requests[5 - i] = post(i, MPI_ANY_SOURCE, 3);
        else
            MPI_Isend(out, next_size(), MPI_BYTE, 1, 3, WORLD, &requests[i]);
    }
    if (rank != 1) {
        MPI_Waitall(3, requests, statuses);
        return;
    }
    MPI_Waitany(6, requests, &index, IGNORE);
    while (!done)
        MPI_Testany(6, requests, &index, &done, IGNORE);
    while (done != MPI_UNDEFINED)
        MPI_Waitsome(6, requests, &done, indices, statuses);
}

/* 3 messages */
static void matched(void)
{
    send_to_1(3, 4);
    if (rank != 1)
        return;
    MPI_Message first, second;
    MPI_Request request;
    MPI_Mprobe(0, 4, WORLD, &first, IGNORE);
    for (int found = 0; !found;)
        MPI_Improbe(MPI_ANY_SOURCE, 4, WORLD, &found, &second, IGNORE);
    receive(0, 4, WORLD);
    MPI_Imrecv(in[0], ROOM, MPI_BYTE, &second, &request);
    MPI_Wait(&request, IGNORE);
    MPI_Mrecv(in[1], ROOM, MPI_BYTE, &first, IGNORE);
}

/* 4 messages; the two of the persistent request are alike */
static void persistent(void)
{
    MPI_Request request;
    if (rank == 0)
        MPI_Send_init(out, next_size(), MPI_BYTE, 1, 5, WORLD, &request);
    else
        MPI_Recv_init(in[0], ROOM, MPI_BYTE, rank == 1 ? 0 : MPI_PROC_NULL, 5, WORLD, &request);
    for (int i = 0; i < 2; i++) {
        MPI_Start(&request);
        send_to_1(1, 5);
        if (rank == 1)
            receive(0, 5, WORLD);
        MPI_Wait(&request, IGNORE);
    }
    MPI_Wait(&request, IGNORE);
    MPI_Request_free(&request);
}

/* 2 messages are recorded on both sides, and 2 by their receiver alone */
static void paused(void)
{
    send_to_1(1, 6);
    MPI_Pcontrol(rank != 0);
    send_to_1(2, 6);
    MPI_Pcontrol(1);
    send_to_1(1, 6);
    for (int i = 0; rank == 1 && i < 4; i++)
        receive(0, 6, WORLD);
}

/* A message for each of its ranks, and a broadcast from its last. */
static void use(MPI_Comm comm)
{
    int own, size;
    if (comm == MPI_COMM_NULL)
        return;
    MPI_Comm_rank(comm, &own);
    MPI_Comm_size(comm, &size);
    MPI_Sendrecv(out, next_size(), MPI_BYTE, (own + 1) % size, 7, in[0], ROOM, MPI_BYTE,
                 MPI_ANY_SOURCE, MPI_ANY_TAG, comm, IGNORE);
    MPI_Bcast(in[0], 8, MPI_BYTE, size - 1, comm);
    MPI_Comm_free(&comm);
}

/* 5 messages */
static void across(MPI_Comm half)
{
    MPI_Comm inter, merged;
    MPI_Intercomm_create(half, 0, WORLD, rank == 1 ? 2 : 1, 8, &inter);
    for (int i = 0; i < (rank == 1 ? 2 : 1); i++) {
        if (rank == 1)
            receive(MPI_ANY_SOURCE, 8, inter);
        else
            send(0, 8, inter);
    }
    MPI_Bcast(in[0], 8, MPI_BYTE, rank == 1 ? MPI_ROOT : 0, inter);
    MPI_Intercomm_merge(inter, rank != 1, &merged);
    use(merged);
    MPI_Comm_free(&inter);
}

/* 6 + 3 + 3 + 4 + 5 + 3 messages */
static void communicators(void)
{
    MPI_Comm comm;
    MPI_Group world, pair;
    MPI_Request request;
    for (int i = 0; i < 2; i++) {
        MPI_Comm_dup(WORLD, &comm);
        use(comm);
    }
    MPI_Comm_idup(WORLD, &comm, &request);
    MPI_Wait(&request, IGNORE);
    use(comm);
    MPI_Cart_create(WORLD, 1, &ranks, &(int){1}, false, &comm);
    use(comm);
    MPI_Comm_group(WORLD, &world);
    MPI_Group_incl(world, 2, (int[]){2, 1}, &pair);
    for (int i = 0; rank > 0 && i < 2; i++) {
        MPI_Comm_create_group(WORLD, pair, 9, &comm);
        use(comm);
    }
    MPI_Comm_split(WORLD, rank % 2, -rank, &comm);
    across(comm);
    use(comm);
}

static void everything(void)
{
    void (*const parts[])(void) = {
        ended_in_reverse, cancelled, from_any_source, matched, persistent, paused, communicators,
    };
    CHECK(ranks == 3);
    for (int i = 0; i < COUNT_OF(parts); i++) {
        MPI_Request request;
        parts[i]();
        MPI_Ibarrier(WORLD, &request);
        MPI_Wait(&request, IGNORE);
    }
}

static int errors;

/* NOLINTNEXTLINE(readability-non-const-parameter): MPI gives the type. */
static void count_error(MPI_Comm *comm, int *code, ...)
{
    (void)comm, (void)code;
    errors++;
}

/* Two receives fail. The program hears of the one that it waits for, when it does. */
static void truncated(void)
{
    MPI_Errhandler handler;
    MPI_Request requests[2];
    MPI_Comm_create_errhandler(count_error, &handler);
    MPI_Comm_set_errhandler(WORLD, handler);
    MPI_Comm_set_errhandler(MPI_COMM_SELF, handler);
    MPI_Errhandler_free(&handler);
    send_to_1(3, 1);
    if (rank != 1)
        return;
    for (int i = 0; i < 2; i++)
        MPI_Irecv(in[i], 1, MPI_BYTE, MPI_ANY_SOURCE, 1, WORLD, &requests[i]);
    receive(0, 1, WORLD);
    MPI_Request_free(&requests[0]);
    CHECK(errors == 0);
    CHECK(MPI_Wait(&requests[1], IGNORE) != MPI_SUCCESS && errors == 1);
}

/* Six ranks, in orders that go on as they began and in orders that do not. */
static void shuffled(void)
{
    static const int orders[][6] = {
        {0, 1, 2, 3, 4, 5},
        {5, 4, 3, 2, 1, 0},
        {0, 2, 4, 1, 3, 5},
        {0, 1, 2, 4, 3, 5},
    };
    CHECK(ranks == 6);
    for (int i = 0; i < COUNT_OF(orders); i++) {
        MPI_Comm comm;
        int own = 0;
        while (orders[i][own] != rank)
            own++;
        MPI_Comm_split(WORLD, 0, own, &comm);
        MPI_Sendrecv(out, 1, MPI_BYTE, (own + 1) % 6, i, in[0], ROOM, MPI_BYTE, (own + 5) % 6, i,
                     comm, IGNORE);
    }
}

static size_t heap_bytes(void)
{
    struct mallinfo2 heap = mallinfo2();
    return heap.uordblks + heap.hblkhd;
}

/* No two of these communicators have the same tag. */
static void many_groups(void)
{
    MPI_Group group;
    MPI_Comm comm;
    MPI_Comm_group(MPI_COMM_SELF, &group);
    size_t before = heap_bytes();
    for (int tag = 0; tag < 100000; tag++) {
        MPI_Comm_create_group(MPI_COMM_SELF, group, tag, &comm);
        MPI_Comm_free(&comm);
    }
    CHECK(heap_bytes() < before + (3 << 20));
}

#if MPI_VERSION >= 4
/* The two ranks start two persistent collectives in opposite orders. */
static void persistent_collectives(void)
{
    MPI_Request requests[2];
    MPI_Bcast_init(in[0], 5, MPI_BYTE, 1, WORLD, MPI_INFO_NULL, &requests[rank]);
    MPI_Bcast_init(in[1], 7, MPI_BYTE, 1, WORLD, MPI_INFO_NULL, &requests[1 - rank]);
    for (int i = 0; i < 2; i++) {
        MPI_Startall(2, requests);
        MPI_Waitall(2, requests, statuses);
    }
    MPI_Request_free(&requests[0]);
    MPI_Request_free(&requests[1]);
}

SCENARIOS(SCENARIO(everything), SCENARIO(truncated), SCENARIO(shuffled), SCENARIO(many_groups),
          SCENARIO(persistent_collectives))
#else
SCENARIOS(SCENARIO(everything), SCENARIO(truncated), SCENARIO(shuffled), SCENARIO(many_groups))
#endif
