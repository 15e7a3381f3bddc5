/* The timers of all of a process's threads. */
#pragma once

#include "agent/gptl/timers.h"

#define MOST_THREADS 4096

/* Threads have numbers below `count`. One that no thread has taken has no table. */
struct crew {
    int count;
    struct timers *tables[MOST_THREADS];
};

#define CREW_FOREACH(table, crew)                          \
    for (struct timers *table = crew_next(crew, 0); table; \
         table = crew_next(crew, table->thread + 1))

/* NULL if the thread has none. */
struct timers *crew_table(const struct crew *crew, int thread);

/* The first table from this number on, or NULL. */
struct timers *crew_next(const struct crew *crew, int thread);

/* The thread's table, made if need be; NULL without memory. One caller at a time. */
struct timers *crew_enlist(struct crew *crew, int thread);
