/* Two ranks that leave some of each kind of data, in known amounts. The samples in tests/pinned
 * are recordings of it, so what it does may be added to, but not changed. */
#include <fcntl.h>
#include <math.h>
#include <perfd.h>
#include <pthread.h>

#define THREAD_LEVEL MPI_THREAD_FUNNELED
#include "busy.h"
#include "scenario.h"

#define TINY_CALLS 300000

/* NOLINTBEGIN(bugprone-reserved-identifier) */
void __cyg_profile_func_enter(void *function, void *caller);
void __cyg_profile_func_exit(void *function, void *caller);
/* NOLINTEND(bugprone-reserved-identifier) */

static void *volatile leaked;

static void exchange(void)
{
    char out[100] = {0}, in[100];
    perfd_begin("exchange");
    for (int i = 0; i < 3; i++)
        MPI_Sendrecv(out, 100, MPI_CHAR, 1 - rank, 5, in, 100, MPI_CHAR, 1 - rank, 5,
                     MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    MPI_Request requests[2];
    MPI_Irecv(in, 8, MPI_CHAR, MPI_ANY_SOURCE, 6, MPI_COMM_WORLD, &requests[0]);
    MPI_Isend(out, 8, MPI_CHAR, 1 - rank, 6, MPI_COMM_WORLD, &requests[1]);
    MPI_Status statuses[2];
    MPI_Waitall(2, requests, statuses);
    perfd_end("exchange");
}

static void reduce(void)
{
    MPI_Comm reversed;
    double value = 1;
    MPI_Comm_split(MPI_COMM_WORLD, 0, -rank, &reversed);
    if (rank == 1)
        sleep_ms(200);
    MPI_Allreduce(MPI_IN_PLACE, &value, 1, MPI_DOUBLE, MPI_SUM, reversed);
    MPI_Bcast(&value, 1, MPI_DOUBLE, 0, reversed);
    MPI_Comm_free(&reversed);
}

static void reach_over(void)
{
    static int exposed[16], own[16];
    MPI_Win window;
    MPI_Win_create(exposed, sizeof exposed, sizeof(int), MPI_INFO_NULL, MPI_COMM_WORLD, &window);
    MPI_Win_fence(0, window);
    MPI_Put(own, 4, MPI_INT, 1 - rank, 0, 4, MPI_INT, window);
    MPI_Get(own + 4, 2, MPI_INT, 1 - rank, 4, 2, MPI_INT, window);
    MPI_Accumulate(own + 8, 1, MPI_INT, 1 - rank, 8, 1, MPI_INT, MPI_SUM, window);
    MPI_Win_fence(0, window);
    MPI_Win_free(&window);
}

static void keep_results(void)
{
    char *block = calloc(1, 4000);
    int file = open(rank ? "results.1" : "results.0", O_RDWR | O_CREAT | O_TRUNC, 0600);
    CHECK(write(file, block, 4000) == 4000 && pread(file, block, 1000, 0) == 1000);
    close(file);
    free(block);
    leaked = malloc(777);
}

static void share_work(void)
{
    static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
    static volatile double sum = 1;
#pragma omp parallel num_threads(2)
    {
        pthread_mutex_lock(&mutex);
        sum += sin(sum);
        pthread_mutex_unlock(&mutex);
#pragma omp barrier
    }
}

static void descend(int levels) /* NOLINT(misc-no-recursion) */
{
    perfd_begin("descend");
    if (levels > 1)
        descend(levels - 1);
    perfd_end("descend");
}

static OWN_FUNCTION void compute(void)
{
    perfd_begin("compute");
    BUSY(0.2)
    perfd_end("compute");
}

/* As the compiler would instrument it. */
static OWN_FUNCTION void tiny(void)
{
    __cyg_profile_func_enter(tiny, __builtin_return_address(0));
    __cyg_profile_func_exit(tiny, __builtin_return_address(0));
}

static void brief(void)
{
    exchange();
    reduce();
    reach_over();
    keep_results();
    share_work();
    descend(3);
    compute();
    perfd_end("never begun");
}

/* Also what is so frequent that it is timed by sampling, and time for a series to grow. */
static void whole(void)
{
    brief();
    for (int i = 0, found; i < TINY_CALLS; i++)
        MPI_Iprobe(MPI_ANY_SOURCE, 9, MPI_COMM_WORLD, &found, MPI_STATUS_IGNORE);
    for (int i = 0; i < TINY_CALLS; i++)
        tiny();
    pause_at("done");
}

static void deadlock(void)
{
    brief();
    announce("hanging");
    MPI_Recv(NULL, 0, MPI_CHAR, 1 - rank, 7, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
}

SCENARIOS(SCENARIO(brief), SCENARIO(whole), SCENARIO(deadlock))
