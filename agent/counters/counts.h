/* Counts, as a program gets to see them. An event is known by its place among those that the
 * process counts. */
#pragma once

#include <stdint.h>

#include "agent/counters/term.h"

struct counts {
    uint64_t values[MOST_EVENTS];
    uint32_t missing, estimated; /* a bit for each */
};

/* What a user's list has come to, in its order. */
struct event_list {
    size_t count;
    uint8_t events[MOST_EVENTS];
};

/* The value of an event or a metric, for a stretch that has these counts and took so long. NAN if
 * it has none; it fails only if the process does not count all that it takes. It keeps errno. */
int counts_value(const struct counts *counts, double seconds, const char *word, double *value,
                 struct error *error);
