/* Samples the processes that ask for it, from a thread of the collector's own. Nothing here waits
 * for that thread, and all but sampler_follow take NULL. */
#pragma once

#include <sys/types.h>

#include "proto/perfd.pb-c.h"

/* A process is sampled for as long as anyone holds its target. */
struct target;

/* Holds the target that goes on for this process, if there is one. */
struct target *sampler_find(uint64_t token);

/* The same, but makes one if need be; NULL if the hello asks for no samples. `arena` stays the
 * caller's, and may be -1. */
struct target *sampler_follow(const Wire__Hello *hello, pid_t pid, int arena);

/* Returns `target`. */
struct target *sampler_hold(struct target *target);
void sampler_release(struct target *target);

/* Takes no more samples. Those so far can still be written. */
void sampler_end(struct target *target);
