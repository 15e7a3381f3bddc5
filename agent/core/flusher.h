/* The thread that sends batches. It makes no MPI call. */
#pragma once

#include <stdbool.h>

/* Calls `tick` at once, and then at least once a second; `due` is true every `interval_s`.
 * Without the thread nothing is lost, since the collector can read the arena itself. */
void flusher_start(void (*tick)(bool due), double interval_s);

bool flusher_runs(void);

/* The beat of throttle.h has started, and the thread is to keep it going. */
void flusher_wake(void);

/* Waits for the thread to end, if there is one. */
void flusher_stop(void);

/* After fork. */
void flusher_forget(void);
