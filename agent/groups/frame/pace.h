/* Throttles traced calls, by the rules of agent/core/throttle.h, but to the beat of coarse.h. The
 * thread must be claimed. No floating point is used, since the program may be watching its flags.
 */
#pragma once

#include "agent/groups/traced.h"

/* Opens the row as a timed call, an untimed one or a sample. */
void pace_open(struct thread *thread, struct region *region, struct arena_path *path,
               struct entrance entrance);

/* Closes the top frame, whose call ended at `now`. */
void pace_close(struct thread *thread, uint64_t now);
