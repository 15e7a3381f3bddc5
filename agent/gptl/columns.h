/* The events and metrics that the program has asked GPTL for, which are columns of its files. */
#pragma once

#include <stdio.h>

#include "agent/gptl/timers.h"

#define MOST_COLUMNS MOST_EVENTS

/* Has the process count what the column takes. One that cannot be counted here fails, but is kept,
 * so that all ranks' files have the same columns. */
int columns_add(const char *name, bool is_metric);
void columns_remove(const char *name);
void columns_forget(void);

size_t columns_count(void);

/* Without PAPI_ and the like. */
const char *columns_heading(size_t column);

/* NAN if there is none. */
double columns_value(size_t column, const struct totals *totals);

/* The counts of the events behind the columns, in their order, as GPTLquery gives them. */
void columns_query(const struct counts *counts, long long *values, int most);

/* Parts of the lines of timing.N, and a line about those of `counts` that are estimates. */
void columns_put_headings(FILE *sheet);
void columns_put(FILE *sheet, const struct totals *totals);
void columns_put_estimates(FILE *sheet, const struct counts *counts);

/* A count in full, a metric with six digits, and NAN as "-". */
void columns_put_value(FILE *sheet, size_t column, double value);
