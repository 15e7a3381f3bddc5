/* Ticks: the cycle counter where the kernel trusts it, else monotonic nanoseconds. Nobody
 * calibrates it; two stamps of one process give the length of a tick. */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <time.h>

#include "support/macros.h"

struct stamp {
    uint64_t ticks, monotonic_ns, wall_ns;
};

static inline uint64_t clock_ns(clockid_t clock)
{
    struct timespec now;
    clock_gettime(clock, &now);
    return (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec;
}

/* For deadlines. */
static inline int64_t clock_ms(void)
{
    return (int64_t)(clock_ns(CLOCK_MONOTONIC) / 1000000);
}

static inline double clock_wall_s(void)
{
    return (double)clock_ns(CLOCK_REALTIME) / 1e9;
}

ALWAYS_INLINE uint64_t clock_counter(void)
{
#if defined(__x86_64__)
    return __builtin_ia32_rdtsc(); /* rdtscp costs twice as much, and order hardly matters */
#elif defined(__aarch64__)
    uint64_t ticks;
    __asm__ volatile("mrs %0, cntvct_el0" : "=r"(ticks));
    return ticks;
#else
    return clock_ns(CLOCK_MONOTONIC);
#endif
}

/* True if the kernel keeps its own time by the counter, so it is steady and equal on all cores. */
bool clock_counter_trusted(void);

/* Now, with the counter as its ticks or else with monotonic nanoseconds. */
struct stamp clock_stamp(bool use_counter);

/* Seconds for each tick between two stamps; 0 if they do not tell. */
double clock_tick_s(const struct stamp *from, const struct stamp *to);
