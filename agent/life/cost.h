/* Measures what a probe costs on this machine, so that reports can state it. */
#pragma once

#include "proto/arena.h"

/* Runs the probes' own code on rows that nobody else sees. It takes some tens of microseconds. */
struct arena_costs cost_measure(void);
