/* The columns of timing.N, as the options want them. */
#pragma once

#include <stdio.h>

#include "agent/gptl/timers.h"

/* These end the line. `reference` is the timer that percentages are of, or NULL for none. */
void figures_put_headings(FILE *sheet, const struct timer *reference);
void figures_put(FILE *sheet, struct totals totals, const struct timer *reference);

/* What those calls' starts and stops cost, in seconds; NAN if that was not measured. */
double figures_overhead(struct totals totals);

/* As a number, or as "-" if it is NAN. */
void figures_put_seconds(FILE *sheet, double seconds);
