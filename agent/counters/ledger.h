/* Attributes a thread's counts to its paths.
 *
 * Whenever the current path changes, what has been counted since the last change goes to the path
 * that was current. That is its exclusive count, however calls nest, recurse, overlap or are left.
 * The inclusive count is how far the sum of all those rose while the path was open. */
#pragma once

#include "agent/core/thread.h"
#include "agent/counters/counts.h"

/* Once the process records: follows the paths of all threads from now on. */
void ledger_start(void);

/* Brings the calling thread's rows up to now, and gives it some if it has none. */
void ledger_update(void);

/* How often the calling thread's counters have been read. */
uint64_t ledger_readings(void);

/* Its running counts, as of the last of those. */
void ledger_counts(struct counts *counts);

/* Its inclusive counts in a probe's region as of then, with those of an open call. */
void ledger_region_counts(const struct thread *thread, uint32_t region, struct counts *counts);

/* After fork. */
void ledger_forget(void);
