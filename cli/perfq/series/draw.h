/* Time series in the terminal. */
#pragma once

#include "cli/perfq/series/plot.h"

/* How many columns of data each of the drawings has room for. */
size_t draw_overview_width(void);
size_t draw_charts_width(void);

/* A line for each plot, and one for its spread over the ranks. It sorts the plots. */
void draw_overview(struct plots *plots);

/* A tall chart for each. */
void draw_charts(const struct plots *plots);
