#include "support/parallel.h"

#include <pthread.h>
#include <stdatomic.h>

struct crew {
    parallel_task *task;
    void *context;
    size_t count;
    atomic_size_t next_task, next_worker;
};

static void *work(void *context)
{
    struct crew *crew = context;
    size_t worker = crew->next_worker++;
    for (size_t number; (number = crew->next_task++) < crew->count;)
        crew->task(number, worker, crew->context);
    return NULL;
}

void parallel_run(size_t count, size_t worth_a_thread, parallel_task *task, void *context)
{
    struct crew crew = {.task = task, .context = context, .count = count};
    pthread_t threads[PARALLEL_WORKERS - 1];
    size_t started = 0;
    while (started < PARALLEL_WORKERS - 1 && started < count / worth_a_thread &&
           pthread_create(&threads[started], NULL, work, &crew) == 0)
        started++;
    work(&crew);
    while (started > 0)
        pthread_join(threads[--started], NULL);
}
