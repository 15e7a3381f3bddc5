/* The heap's high-water mark, exact, without a counter that all threads would fight over.
 *
 * What a thread frees becomes its credit, from which it pays for what it allocates. If that falls
 * short it takes the credit of others, and only when none is left does the mark rise. So the mark
 * less all credit is what is live, and threads that reuse their own memory share nothing. */
#pragma once

#include <stdint.h>

#include "support/macros.h"

extern uint64_t level_high_water __attribute__((visibility("hidden")));

/* It only rises, so its value also tells one peak from another. */
static inline uint64_t level_mark(void)
{
    return load_relaxed(&level_high_water);
}

/* `thread` is any number that few threads share. Returns by how much the mark rose. */
uint64_t level_rise(unsigned thread, uint64_t bytes);
void level_fall(unsigned thread, uint64_t bytes);

/* After fork. */
void level_forget(void);
