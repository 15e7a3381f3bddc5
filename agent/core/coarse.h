/* The kernel's coarse clock, by which an untimed call of a library notices that it was long.
 *
 * It needs no thread of ours, and moves on however busy the machine is. It is read where the vDSO
 * reads it: a call for it would cost as much as timing. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "support/macros.h"

/* The kernel's tick is not quite punctual. */
#define COARSE_LATE_NS 200000

struct coarse {
    const uint64_t *words; /* seconds and nanoseconds */
    uint64_t period_ns, ticks_per_ms;
};

extern struct coarse coarse __attribute__((visibility("hidden")));

/* True if calls may be throttled by it: the user lets them, and its words can be found. The rest of
 * this header holds only after that. */
bool coarse_start(void);

/* Changes once in each period. Between two readings lies a call into a library, so plain loads do.
 */
ALWAYS_INLINE uint64_t coarse_beat(const uint64_t *words)
{
    return words[0] + words[1];
}

static inline uint64_t coarse_ticks_of(uint64_t ns)
{
    return ns * coarse.ticks_per_ms / 1000000;
}
