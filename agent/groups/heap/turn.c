#include "agent/groups/heap/turn.h"

#include <sys/syscall.h>
#include <time.h>

#include "support/cleanup.h"

#define SPINS 500
#define YIELDS 100
#define NAPS 5000 /* of a millisecond */

COLD bool turn_wait(struct turn *turn)
{
    KEEP_ERRNO;
    for (int tries = 0; tries < SPINS + YIELDS + NAPS; tries++) {
        if (!load_relaxed(&turn->is_taken) &&
            !__atomic_test_and_set(&turn->is_taken, __ATOMIC_ACQUIRE))
            return true;
        if (load_relaxed(&turn->is_abandoned))
            break;
        if (tries >= SPINS + YIELDS)
            syscall(SYS_nanosleep, &(struct timespec){.tv_nsec = 1000000}, NULL);
        else if (tries >= SPINS)
            syscall(SYS_sched_yield);
    }
    store_relaxed(&turn->is_abandoned, true);
    return false;
}
