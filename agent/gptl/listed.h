/* The timers that GPTL lists. In a program with instrumented functions, those are timers too. */
#pragma once

#include "agent/gptl/crew.h"
#include "support/cleanup.h"

#define AUTO_LISTED CLEANUP(listed_release)

/* The program's own timers; or, if it has instrumented functions, a copy of all that the agent has
 * recorded of its own code. Never NULL. */
const struct crew *listed_timers(const char *function);

void listed_release(const struct crew **crew);
