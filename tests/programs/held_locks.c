/* Ways in which a thread could be stopped while it holds the agent's lock, and so hang the rest. */
#define THREAD_LEVEL MPI_THREAD_MULTIPLE
#include <perfd.h>
#include <pthread.h>

#include "scenario.h"

#define CALLS 100000 /* more than a site makes before its timing is first looked at */

void *__libc_calloc(size_t count, size_t size);

static __thread int is_watched;
static _Atomic int asked, served, is_over;

/* An allocator whose lock is held by another thread, which must pass a probe to release it. */
void *calloc(size_t count, size_t size)
{
    if (is_watched) {
        for (int turn = ++asked; served < turn;)
            usleep(100);
    }
    return __libc_calloc(count, size);
}

static void *pass_new_probes(void *unused)
{
    for (; !is_over; usleep(100)) {
        if (served == asked)
            continue;
        char name[32];
        snprintf(name, sizeof name, "refill %d", served);
        perfd_begin(name);
        perfd_end(name);
        served++;
    }
    return unused;
}

static void ask_often(void)
{
    for (int i = 0, own; i < CALLS; i++)
        MPI_Comm_rank(MPI_COMM_SELF, &own);
}

static void allocator(void)
{
    pthread_t other;
    CHECK(pthread_create(&other, NULL, pass_new_probes, NULL) == 0);
    is_watched = 1;
    ask_often();
    MPI_Sendrecv(NULL, 0, MPI_INT, 0, 0, NULL, 0, MPI_INT, 0, 0, MPI_COMM_SELF, MPI_STATUS_IGNORE);
    is_watched = 0;
    is_over = 1;
    CHECK(pthread_join(other, NULL) == 0);
}

static void *ask_while_cancelled(void *unused)
{
    pthread_cancel(pthread_self());
    ask_often();
    is_over = 1;
    pthread_testcancel();
    return unused;
}

static void cancelled(void)
{
    pthread_t thread;
    void *result;
    CHECK(pthread_create(&thread, NULL, ask_while_cancelled, NULL) == 0);
    CHECK(pthread_join(thread, &result) == 0 && result == PTHREAD_CANCELED && is_over);
}

SCENARIOS(SCENARIO(allocator), SCENARIO(cancelled))
