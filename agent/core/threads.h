/* Gives each thread its state, and takes it back when the thread ends. */
#pragma once

#include "agent/core/thread.h"

/* Opens the program's own row, as of `start_ticks`. */
int threads_start(const char *program, uint64_t start_ticks, struct error *error);

/* True from then on, until fork. */
bool threads_are_recorded(void);

/* The calling thread's state, set up if need be. NULL if this process does not record. */
struct thread *thread_adopt(void);

/* The state for the probes of signal handlers that have interrupted one of `thread`'s. Their rows
 * hang beneath the thread's own. NULL without memory. */
struct thread *thread_for_handlers(struct thread *thread);

/* After fork. */
void threads_forget(void);
