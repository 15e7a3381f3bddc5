#include "agent/gptl/crew.h"

#include <stdlib.h>

struct timers *crew_table(const struct crew *crew, int thread)
{
    return thread < load_acquire(&crew->count) ? load_acquire(&crew->tables[thread]) : NULL;
}

struct timers *crew_next(const struct crew *crew, int thread)
{
    while (thread < load_acquire(&crew->count) && !crew_table(crew, thread))
        thread++;
    return crew_table(crew, thread);
}

struct timers *crew_enlist(struct crew *crew, int thread)
{
    if (crew->tables[thread])
        return crew->tables[thread];
    struct timers *timers = calloc(1, sizeof *timers);
    if (!timers)
        return NULL;
    timers_empty(timers);
    timers->thread = thread;
    store_release(&crew->tables[thread], timers);
    if (thread >= crew->count)
        store_release(&crew->count, thread + 1);
    return timers;
}
