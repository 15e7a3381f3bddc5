/* Takes a target's samples from its rings or slots, and unwinds them. */
#pragma once

#include "collectd/sampling/target.h"

/* For the sampler's thread: follows the process's threads, and unwinds what they have sampled.
 * Rings are added to `epoll`, with their target_thread as data. */
void target_tend(struct target *target, int epoll);
void target_destroy(struct target *target);

/* For the writing thread: hands over all samples since the last call. */
struct outcome target_harvest(struct target *target, struct traces *traces);
