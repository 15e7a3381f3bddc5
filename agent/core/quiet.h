/* Keeps the program's probes out of the agent's own work.
 *
 * A probe can come from a signal handler, or from a malloc that the agent itself has called. If it
 * then needed a lock that its thread holds, the program would hang. */
#pragma once

#include <stdbool.h>

#include "support/cleanup.h"

/* Until the matching quiet_end, this thread takes no signal and its probes do nothing. They nest.
 */
void quiet_begin(void);
void quiet_end(void);

/* For a thread of the agent, or one that is ending. It leaves signals alone. */
void quiet_for_good(void);

/* ThreadSanitizer sees our calls of the C library but not our atomics, so it would find races and
 * fail the program. A quiet stretch is hidden from it already. A thread must not end hidden. */
void quiet_hide_accesses(bool hidden);
bool quiet_is_sanitized(void);

bool quiet_now(void);

static inline void cleanup_quiet(const int *kept)
{
    quiet_end();
    errno = *kept;
}

/* Quiet to the end of the enclosing block, where errno is restored too. */
#define QUIET                                                               \
    CLEANUP(cleanup_quiet) __attribute__((unused)) const int quiet = errno; \
    quiet_begin()
