#include "agent/gptl/ticks.h"

#include <math.h>
#include <pthread.h>

#include "proto/clock.h"
#include "support/cleanup.h"

/* Stamps this far apart give a tick's length to a few parts in 100,000. */
#define SHORTEST_BASELINE_NS 2000000

static bool use_counter;
static struct stamp start;
static double tick_s;

void ticks_start(void)
{
    KEEP_ERRNO;
    use_counter = clock_counter_trusted();
    start = clock_stamp(use_counter);
}

static void measure_tick(void)
{
    struct stamp now;
    do
        now = clock_stamp(use_counter);
    while (use_counter && now.monotonic_ns - start.monotonic_ns < SHORTEST_BASELINE_NS);
    tick_s = use_counter ? clock_tick_s(&start, &now) : 1e-9;
}

/* As late as possible, which for most programs is the end of the run. */
static double tick_length(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, measure_tick);
    return tick_s;
}

double ticks_to_seconds(uint64_t ticks)
{
    return (double)ticks * tick_length();
}

uint64_t ticks_from_seconds(double seconds)
{
    return (uint64_t)fmin(round(seconds / tick_length()), 0x1p62);
}

double ticks_seconds_since_start(void)
{
    return (double)(clock_ns(CLOCK_MONOTONIC) - start.monotonic_ns) / 1e9;
}
