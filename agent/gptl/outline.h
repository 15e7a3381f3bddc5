/* A thread's timers in the order of timing.N: as a tree, by the print method. */
#pragma once

#include "agent/gptl/timers.h"

typedef void outline_visitor(const struct timer *timer, size_t depth, void *context);

/* Depth first, with the outermost timers at depth 0. Timers that overlapped have no tree, and are
 * all at that depth. False without memory. */
bool outline_walk(const struct timers *timers, outline_visitor *visit, void *context);
