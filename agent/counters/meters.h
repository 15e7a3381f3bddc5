/* The meters of all threads, and the totals over them.
 *
 * A software event's total is that of meters which new threads inherit. That way would take each
 * hardware counter twice, so a hardware event's total is the sum of the threads' own meters. */
#pragma once

#include "agent/counters/meter.h"

/* NULL until the thread has asked for its meter, and again when it has ended. */
extern __thread struct meter *meters_own
    __attribute__((tls_model("initial-exec"), visibility("hidden")));

/* Guards the list of meters, and adding to `counted`. Its holder is quiet. */
void meters_lock(void);
void meters_unlock(void);

/* Sets meters_own, and returns it. It stays NULL without memory, and in a thread that is ending. */
struct meter *meters_claim(void);

/* The program is about to put a file of its own at this number. */
void meters_vacate(int fd);

/* The rest is with the lock held. */

/* Has all threads count what has been added to `counted`, from `first_term` on. */
void meters_extend(size_t first_term);

/* Reads all meters, updates each thread's tallies, and gives each term's total. */
void meters_read(struct reading totals[MOST_TERMS]);

/* Why a term's total is missing or partial. */
const char *meters_fault(size_t term);

/* After fork, and without the lock. */
void meters_forget(void);
