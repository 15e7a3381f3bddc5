/* Work that takes a known CPU time, nearly all of it in the function that holds the loop. */
#pragma once

#include "check.h"

#define OWN_FUNCTION __attribute__((noipa))

static inline double cpu_s(void)
{
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

#define BUSY(seconds)                                        \
    for (double end = cpu_s() + (seconds); cpu_s() < end;)   \
        for (volatile int turn = 0; turn < 100000; turn++) { \
        }
