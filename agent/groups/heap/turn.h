/* A lock for a few instructions. It makes no call that anyone could have wrapped, and keeps errno.
 */
#pragma once

#include <stdbool.h>

#include "support/macros.h"

/* All zeros is free. */
struct turn {
    bool is_taken, is_abandoned;
};

bool turn_wait(struct turn *turn);

/* False if the holder has kept it for seconds, as when a signal handler has jumped out of it. The
 * program must not wait for ever. */
ALWAYS_INLINE bool turn_take(struct turn *turn)
{
    return likely(!__atomic_test_and_set(&turn->is_taken, __ATOMIC_ACQUIRE)) || turn_wait(turn);
}

ALWAYS_INLINE void turn_end(struct turn *turn)
{
    store_relaxed(&turn->is_abandoned, false);
    __atomic_clear(&turn->is_taken, __ATOMIC_RELEASE);
}
