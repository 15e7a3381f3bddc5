/* Counting in a process, from its start to its end. All of these keep errno. */
#pragma once

#include <stdbool.h>

#include "agent/counters/counts.h"
#include "support/error.h"

/* When the agent is loaded into a process that does not record yet. If it is likely to, the list in
 * the environment is counted from now on, so that the totals are those of its whole life. */
void counters_anticipate(void);

/* The process has begun to record. Without `may_have_thread`, totals are read only at its end. */
void counters_join(double interval_s, bool may_have_thread);

/* Counts a list's events too, in a process that records. Fails if the list has a fault, or one of
 * its events cannot be counted; the others still are. With `speaks`, rank 0 says so on stderr. */
int counters_add(const char *list, bool speaks, struct event_list *added, struct error *error);

/* Brings all tallies up to date. It is safe in a signal handler, and does nothing in a process that
 * counts nothing. */
void counters_refresh(bool is_final);

/* The main thread has ended, so the agent must keep no thread of its own. */
void counters_lose_thread(void);

/* For a call that needs a process with one thread. True if the thread has gone, until it is
 * resumed. */
bool counters_pause_thread(void);
void counters_resume_thread(void);

/* After fork. The child counts the same events anew, if it comes to record. */
void counters_forget(void);
