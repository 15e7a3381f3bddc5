/* Whether and how this process is traced, from its start to its end. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "proto/perfd.pb-c.h"
#include "support/error.h"

/* With the arena in place, and before any thread has rows. Notes in the hello what the collector
 * must know. After a failure, or a wrong variable, the error has a line for the user. */
int tracing_start(Wire__Hello *hello, struct error *error);

/* The process exits: the calling thread leaves its own row. */
void tracing_end(uint64_t ticks);

/* After fork. */
void tracing_forget(void);
