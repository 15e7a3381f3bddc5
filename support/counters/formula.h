/* Arithmetic on the counts of events: + - * / ( ), numbers, events and `seconds`. An event whose
 * name has more than letters, digits and underscores goes in braces: {perf::PAGE-FAULTS}.
 * Nothing here prints or exits, and numbers are read alike in every locale. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

#include "support/error.h"

#define FORMULA_MOST_BYTES 1000
#define FORMULA_MOST_DEPTH 32 /* of parentheses and signs */
#define FORMULA_MOST_EVENTS 25

struct formula {
    char *text;
    char *events[FORMULA_MOST_EVENTS]; /* each once, in order of appearance */
    bool is_braced[FORMULA_MOST_EVENTS];
    size_t event_count;
    bool uses_seconds;
    struct formula_step *steps;
    size_t step_count;
};

/* Clear it whether or not this fails. */
int formula_parse(struct formula *formula, const char *text, struct error *error);
void formula_clear(struct formula *formula);

/* `counts` go with formula->events. NAN is a missing value, in and out: the result is missing if
 * anything that it needs is, after a division by zero, and if it is too large for a double. */
double formula_evaluate(const struct formula *formula, const double *counts, double seconds);
