/* The beat by which untimed traced calls notice that they were long.
 *
 * Functions use the flusher's, but tracing must not give a program a thread. So this is the
 * kernel's coarse clock, read where the vDSO reads it: a call for it would cost as much as timing.
 */
#pragma once

#include <stdbool.h>
#include <stdint.h>

struct beat {
    const uint64_t *words; /* seconds and nanoseconds */
    uint64_t period_ns;
};

/* False if the clock's words cannot be found. The thread must be quiet. */
bool beat_find(struct beat *beat);
