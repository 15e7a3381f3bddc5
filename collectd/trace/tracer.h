/* Drains the pools of traced processes, from a thread of the collector's own. What the event loop
 * calls here never waits for that thread, and takes NULL. */
#pragma once

#include <stdbool.h>

#include "proto/perfd.pb-c.h"

/* A process is drained for as long as anyone holds its tap. */
struct tap;

/* Holds the tap of the hello's process, which is made from `pool` if there is none. NULL if the
 * process is not traced. `pool` stays the caller's, and may be -1. */
struct tap *tracer_follow(const Wire__Hello *hello, int pool);

/* Returns `tap`. */
struct tap *tracer_hold(struct tap *tap);
void tracer_release(struct tap *tap);

/* The collector is about to leave its processes to another. Only saves read on from here. */
void tracer_halt(void);
bool tracer_is_halted(void);

/* For the writing thread: keeps the draining thread off all taps and files. */
void tracer_lock(void);
void tracer_unlock(void);
