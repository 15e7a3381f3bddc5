/* SIGTERM and _exit in a Slurm job, where the collector is inside the job.
 *
 * Slurm kills all of a step's processes the moment that its tasks have ended, which leaves the
 * collector no time to publish. So where the program leaves SIGTERM at its default, the agent has
 * the results published first, and then dies of the signal. The program sees the default all along,
 * and any handler of its own replaces ours. _exit waits in the same way. */
#pragma once

#include <stdint.h>

#include "client-lib/endpoint.h"

/* Does nothing outside Slurm. `collector` must last, and is NULL if nothing is recorded. */
void termination_guard(const struct endpoint *collector, uint64_t token);

/* In a thread that is about to end the process: waits for a death that is under way, which would
 * have come first without us. */
void termination_yield(void);
