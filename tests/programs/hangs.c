/* Ways to hang. Each rank says "hanging" just before the call that never returns. */
#define THREAD_LEVEL MPI_THREAD_MULTIPLE
#include <pthread.h>

#include "scenario.h"

#define WORLD MPI_COMM_WORLD
#define IGNORE MPI_STATUS_IGNORE
#define LARGE (1 << 20)

static char buffer[2][LARGE];

static void receive(int from, int tag, MPI_Comm comm)
{
    MPI_Recv(buffer[0], LARGE, MPI_BYTE, from, tag, comm, IGNORE); /* the receive */
}

/* With the next two of the ranks, in reverse order, so that their own ranks are not the world's. */
static MPI_Comm pair_up(void)
{
    MPI_Comm pair;
    MPI_Comm_split(WORLD, rank / 2, -rank, &pair);
    return pair;
}

/* Each pair of ranks is deadlocked in a way of its own. Rank 10 goes on to MPI_Finalize. */
static void cycles(void)
{
    MPI_Comm pair = pair_up();
    MPI_Request requests[4];
    MPI_Status statuses[4];
    int other = rank % 2, done = 0;
    announce("hanging");
    if (rank < 2) {
        MPI_Send(buffer[1], 1, MPI_BYTE, other, 41, pair);
        receive(other, 42, pair);
    } else if (rank == 2) {
        MPI_Send(buffer[1], LARGE, MPI_BYTE, other, 2, pair);
    } else if (rank == 3) {
        MPI_Issend(buffer[1], 1, MPI_BYTE, other, 3, pair, &requests[0]);
        MPI_Wait(&requests[0], IGNORE);
    } else if (rank == 4) {
        MPI_Barrier(pair);
    } else if (rank == 5) {
        MPI_Bcast(buffer[0], 1, MPI_BYTE, other, pair);
    } else if (rank == 6) {
        MPI_Irecv(buffer[0], 1, MPI_BYTE, MPI_ANY_SOURCE, 6, pair, &requests[0]);
        MPI_Ibarrier(pair, &requests[1]);
        MPI_Waitany(2, requests, &done, IGNORE);
    } else if (rank == 7) {
        MPI_Sendrecv(buffer[1], 1, MPI_BYTE, MPI_PROC_NULL, 0, buffer[0], 1, MPI_BYTE, other, 7,
                     pair, IGNORE);
    } else if (rank == 8) {
        MPI_Irecv(buffer[0], 1, MPI_BYTE, other, 8, pair, &requests[0]);
        while (!done)
            MPI_Testall(1, requests, &done, statuses);
    } else if (rank == 9) {
        while (!done) {
            MPI_Iprobe(other, 9, pair, &done, IGNORE);
            sleep_ms(5);
        }
    } else if (rank == 11) {
        MPI_Probe(other, 11, pair, IGNORE);
    }
}

static void spin(void)
{
    for (volatile int forever = 1; forever;)
        continue;
}

static void *receive_in_thread(void *unused)
{
    receive(3, 30, WORLD);
    return unused;
}

/* No cycle: all of this waiting would end if rank 0, and rank 3's main thread, went on. */
static void straggler(void)
{
    MPI_Comm pair = pair_up();
    MPI_Request requests[2];
    MPI_Status statuses[2];
    pthread_t thread;
    announce("hanging");
    if (rank == 0) {
        spin();
    } else if (rank == 1) {
        /* The first of these ends, so this rank does not wait for rank 2, which waits for it. */
        MPI_Irecv(buffer[0], 1, MPI_BYTE, 2, 20, WORLD, &requests[0]);
        MPI_Irecv(buffer[1], 1, MPI_BYTE, 0, 10, WORLD, &requests[1]);
        MPI_Waitall(2, requests, statuses);
    } else if (rank == 2) {
        MPI_Send(buffer[1], 1, MPI_BYTE, 1, 20, WORLD);
        receive(1, 21, WORLD);
    } else if (rank == 3) {
        CHECK(pthread_create(&thread, NULL, receive_in_thread, NULL) == 0);
        pause();
    } else if (rank == 4) {
        MPI_Allreduce(buffer[0], buffer[1], 1, MPI_INT, MPI_SUM, pair);
    } else {
        receive(0, 50, WORLD);
    }
}

/* Healthy: about 100 messages of 1,000 B a second, until a file `stop` is there. */
static void steady(void)
{
    announce("running");
    for (int stop = 0; !stop; MPI_Bcast(&stop, 1, MPI_INT, 0, WORLD)) {
        MPI_Sendrecv(buffer[1], 1000, MPI_BYTE, (rank + 1) % ranks, 0, buffer[0], 1000, MPI_BYTE,
                     (rank + ranks - 1) % ranks, 0, WORLD, IGNORE);
        sleep_ms(10);
        stop = access("stop", F_OK) == 0;
    }
}

SCENARIOS(SCENARIO(cycles), SCENARIO(straggler), SCENARIO(steady))
