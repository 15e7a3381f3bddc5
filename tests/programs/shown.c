/* Runs whose timelines are known in advance. */
#define THREAD_LEVEL MPI_THREAD_FUNNELED

#include <perfd.h>
#include <pthread.h>
#include <signal.h>

#include "scenario.h"

/* Rank 0 naps, and then sends rank 1 three messages of 1 KiB. Its last call is not traced. */
static void late(void)
{
    char block[1024] = {0};
    if (rank == 0) {
        perfd_begin("</script><b>");
        sleep_ms(50);
        perfd_end("</script><b>");
    }
    for (int tag = 7; tag < 10; tag++) {
        if (rank == 0)
            MPI_Send(block, sizeof block, MPI_CHAR, 1, tag, MPI_COMM_WORLD);
        else
            MPI_Recv(block, sizeof block, MPI_CHAR, 0, tag, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    }
    if (rank == 0) {
        perfd_trace_off();
        barriers(1);
        sleep_ms(5);
        perfd_trace_on();
    }
}

/* More calls than a report has room for, and then a nap. */
static void busy(void)
{
    for (int i = 0; i < 450000; i++) {
        MPI_Barrier(MPI_COMM_SELF);
        if (i % 45 == 0)
            MPI_Sendrecv_replace(&i, 1, MPI_INT, 0, 0, 0, 0, MPI_COMM_SELF, MPI_STATUS_IGNORE);
    }
    perfd_begin("nap");
    sleep_ms(50);
    perfd_end("nap");
}

static pthread_barrier_t all_there;

static void *meet(void *unused)
{
    perfd_begin("meet");
    pthread_barrier_wait(&all_there);
    perfd_end("meet");
    return unused;
}

/* More threads than a timeline has rows. */
static void crowd(void)
{
    pthread_t threads[299];
    pthread_barrier_init(&all_there, NULL, COUNT_OF(threads));
    for (int i = 0; i < COUNT_OF(threads); i++)
        CHECK(pthread_create(&threads[i], NULL, meet, NULL) == 0);
    for (int i = 0; i < COUNT_OF(threads); i++)
        pthread_join(threads[i], NULL);
}

/* Rank 1 waits for rank 0 in regions with odd names, and both are killed inside them. */
static void odd(void)
{
    const char *const names[] = {"</script><b>", "=1+1", "\033]0;x\a\302\2332J"};
    for (int i = 0; i < COUNT_OF(names); i++) {
        perfd_begin(names[i]);
        if (rank == 0) {
            sleep_ms(20);
            MPI_Send(NULL, 0, MPI_INT, 1, 0, MPI_COMM_WORLD);
        } else {
            MPI_Recv(NULL, 0, MPI_INT, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
        }
    }
    if (rank == 1)
        MPI_Sendrecv(NULL, 0, MPI_INT, 0, 0, NULL, 0, MPI_INT, 0, 0, MPI_COMM_WORLD,
                     MPI_STATUS_IGNORE);
    MPI_Recv(NULL, 0, MPI_INT, 1, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    raise(SIGKILL);
}

SCENARIOS(SCENARIO(late), SCENARIO(busy), SCENARIO(crowd), SCENARIO(odd))
