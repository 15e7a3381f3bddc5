/* Estimates for an event that takes turns with others on the CPU's counters. */
#pragma once

#include "agent/counters/back_end.h"

/* Many turns, which are a few milliseconds each. */
#define SCALING_LONG_NS 50000000

/* A long stretch is scaled by its own share of time on a counter. A short one mostly has all of it
 * or none, so it is scaled by the share so far: that is right for the sum of many such stretches,
 * and gives none of them what another has done. */
static inline double scaling_estimate(const struct dial *last, uint64_t raw, uint64_t enabled,
                                      uint64_t running)
{
    double counted_now = (double)(raw - last->raw), passed = (double)(enabled - last->enabled);
    if (running == 0)
        return 0;
    if (passed < SCALING_LONG_NS)
        return counted_now * (double)enabled / (double)running;
    if (running > last->running)
        return counted_now * passed / (double)(running - last->running);
    return (double)raw * passed / (double)running;
}

/* Takes in what the kernel has just said: the count, and the nanoseconds for which the event has
 * wanted a counter and has had one. */
static inline void scaling_advance(struct dial *dial, struct reading *reading, uint64_t raw,
                                   uint64_t enabled, uint64_t running)
{
    if (likely(enabled == running)) {
        reading_add(reading, raw - dial->raw);
    } else {
        reading_add(reading, (uint64_t)(scaling_estimate(dial, raw, enabled, running) + 0.5));
        reading_set_flags(reading, COUNT_MULTIPLEXED, true);
    }
    store_relaxed(&reading->running, reading->running + running - dial->running);
    dial->raw = raw;
    dial->enabled = enabled;
    dial->running = running;
}
