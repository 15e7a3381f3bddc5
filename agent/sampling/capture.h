/* Copies an interrupted thread's registers and stack into the arena, for the collector to unwind.
 */
#pragma once

#include <stdint.h>

/* Finds the calling thread's stack. */
void capture_enter_thread(void);

/* In a signal handler, with its third argument. */
void capture_sample(const void *context, uint64_t weight);

/* Tells why samples are missing; the first word stands. Safe in a signal handler. */
void capture_note(const char *text);
