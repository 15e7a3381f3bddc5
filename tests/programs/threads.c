/* MPI from several threads at once. Rank 0 sends and rank 1 receives. */
#include <pthread.h>

#define THREAD_LEVEL MPI_THREAD_MULTIPLE
#include "scenario.h"

enum {
    THREADS = 4,
    MESSAGES = 20000,
    AT_ONCE = 1000
};

static void *stream(void *argument)
{
    int tag = *(int *)argument;
    double values[AT_ONCE] = {0};
    MPI_Request requests[AT_ONCE];
    for (int i = 0; i < MESSAGES; i++) {
        int slot = i % AT_ONCE;
        if (rank == 0) {
            MPI_Send(values, 1, MPI_DOUBLE, 1, tag, MPI_COMM_WORLD);
            continue;
        }
        MPI_Irecv(&values[slot], 1, MPI_DOUBLE, 0, tag, MPI_COMM_WORLD, &requests[slot]);
        if (slot == AT_ONCE - 1)
            MPI_Waitall(AT_ONCE, requests, MPI_STATUSES_IGNORE);
    }
    return NULL;
}

/* No thread ends before all have called MPI, so none can take over another's table. */
static pthread_barrier_t all_done;

static void *stream_and_linger(void *argument)
{
    stream(argument);
    pthread_barrier_wait(&all_done);
    return NULL;
}

static void four_streams(void)
{
    pthread_t threads[THREADS];
    int tags[THREADS];
    pthread_barrier_init(&all_done, NULL, THREADS);
    for (int i = 0; i < THREADS; i++) {
        tags[i] = i;
        CHECK(pthread_create(&threads[i], NULL, stream_and_linger, &tags[i]) == 0);
    }
    for (int i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);
}

static char buffer[100];

static void *post(void *request)
{
    if (rank == 0)
        MPI_Isend(buffer, 28, MPI_CHAR, 1, 0, MPI_COMM_WORLD, request);
    else
        MPI_Irecv(buffer, 100, MPI_CHAR, MPI_ANY_SOURCE, 0, MPI_COMM_WORLD, request);
    return NULL;
}

static void *finish(void *request)
{
    MPI_Wait(request, MPI_STATUS_IGNORE);
    return NULL;
}

static void in_a_thread(void *(*function)(void *), MPI_Request *request)
{
    pthread_t thread;
    CHECK(pthread_create(&thread, NULL, function, request) == 0);
    pthread_join(thread, NULL);
}

/* The second request is finished after the thread that posted it has ended. */
static void handed_over(void)
{
    MPI_Request request;
    post(&request);
    in_a_thread(finish, &request);
    in_a_thread(post, &request);
    finish(&request);
}

SCENARIOS(SCENARIO(four_streams), SCENARIO(handed_over))
