/* The counters report for people: a row for each routine and a column for each event and metric,
 * in as many tables as the terminal's width needs, and then what they mean. */
#pragma once

#include "cli/perfq/counts/subjects.h"

int screen_print(struct request *request, const struct measures *measures,
                 enum breakdown breakdown);

/* What follows the other form of the table, which has a row for each value. */
void screen_print_meanings(const struct measures *measures);
