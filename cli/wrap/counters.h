/* The option -c, and the variables that stand for it. */
#pragma once

#include <stdbool.h>

#include "support/error.h"

/* Takes one -c. Several add up. */
int counters_take(const char *list, struct error *error);

/* Refuses a list that no machine could count. */
int counters_check(struct error *error);

bool counters_are_wanted(void);

/* Passes the list on. If this wrapper `speaks` for its job, it says what cannot be counted here. */
void counters_export(const char *agent, bool speaks);
