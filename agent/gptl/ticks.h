/* The length of the stopwatches' ticks. */
#pragma once

#include <stdint.h>

/* Before any of the others. */
void ticks_start(void);

/* Equal ticks always give equal seconds. */
double ticks_to_seconds(uint64_t ticks);
uint64_t ticks_from_seconds(double seconds);

double ticks_seconds_since_start(void);
