/* The kernel lets only a process with one thread change some of its namespaces. */
#include <sched.h>

#include "agent/core/next.h"
#include "agent/counters/counters.h"

NEXT_OF(unshare);
NEXT_OF(setns);

EXPORT int unshare(int flags)
{
    bool was_paused = counters_pause_thread();
    int result = NEXT(unshare)(flags);
    if (was_paused)
        counters_resume_thread();
    return result;
}

EXPORT int setns(int fd, int kind)
{
    bool was_paused = counters_pause_thread();
    int result = NEXT(setns)(fd, kind);
    if (was_paused)
        counters_resume_thread();
    return result;
}
