/* Keeps the tallies of the whole process fresh, by a thread of its own. The flusher cannot: it has
 * a table of descriptors apart, and the counters' are in the program's. */
#pragma once

#include <stdbool.h>

/* Reads all counters into the tallies, which it makes for events that have none. */
void totals_refresh(bool is_final);

/* From now on that is done several times in each interval. */
void totals_start_thread(double interval_s);

/* Waits until the kernel knows the thread no more. False if there was none. */
bool totals_stop_thread(void);

/* After fork. */
void totals_forget(void);
