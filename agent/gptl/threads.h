/* Numbers threads as GPTL does, and gives each a table of timers that outlives it. */
#pragma once

#include "agent/gptl/crew.h"

extern struct crew threads __attribute__((visibility("hidden")));

/* NULL until threads_own has been called in this thread. */
extern __thread struct timers *threads_self
    __attribute__((tls_model("initial-exec"), visibility("hidden")));

/* The calling thread's table, made if need be. The first is thread 0's. NULL after an error. */
struct timers *threads_own(const char *function);
