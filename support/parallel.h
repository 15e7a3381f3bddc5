/* Shares many small tasks out among a few threads. They are meant for tasks that wait for a file
 * system, so there may be more threads than cores. */
#pragma once

#include <stddef.h>

#define PARALLEL_WORKERS 8

/* No two tasks with the same `worker`, which is below PARALLEL_WORKERS, run at once. */
typedef void parallel_task(size_t number, size_t worker, void *context);

/* Runs the tasks from 0 to `count` - 1, and returns when all are done. A thread is started for each
 * `worth_a_thread` of them. The caller works too, so it is no failure if none can be started. */
void parallel_run(size_t count, size_t worth_a_thread, parallel_task *task, void *context);
