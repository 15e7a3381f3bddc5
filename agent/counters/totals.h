/* Keeps the tallies of the whole process fresh, by a thread of its own. The flusher cannot: it has
 * a table of descriptors apart, and the counters' are in the program's. */
#pragma once

#include <stdbool.h>

/* Reads all counters into the tallies, which it makes for events that have none. */
void totals_refresh(bool is_final);

/* From now on that is done several times in each interval. */
void totals_start_thread(double interval_s);

/* Waits for the thread to end, if there is one. It is not started again. */
void totals_stop_thread(void);

/* After fork. */
void totals_forget(void);
