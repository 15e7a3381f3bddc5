/* A progress bar on stderr, for work that goes on for more than a second. It is drawn only on a
 * terminal, and leaves no trace there. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "support/cleanup.h"

#define AUTO_PROGRESS CLEANUP(progress_end)

/* A step of the work. One that begins within another is not shown. */
struct progress {
    bool is_shown;
};

/* Starts the clock; until then, nothing here does anything. False if stderr is no terminal. Between
 * steps, the bar only tells the time. */
bool progress_open(void);

/* `what` is a short literal, such as "Reading nodes". `total` is 0 if it is not known. */
struct progress progress_begin(const char *what, uint64_t total);
void progress_advance(const struct progress *step, uint64_t more);
void progress_end(struct progress *step);

/* Wipes the bar for a second. It comes before anything else is written to the terminal. */
void progress_hide(void);

/* Wipes it for good. */
void progress_close(void);
