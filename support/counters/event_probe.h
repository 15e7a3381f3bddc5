/* Whether an event can be counted on this machine, and how. It tries for real. */
#pragma once

#include "support/counters/papi_loader.h"
#include "support/perf_event.h"

enum event_source {
    EVENT_UNKNOWN,     /* to PAPI and the kernel alike: a slip, or another CPU's native event */
    EVENT_UNAVAILABLE, /* known, but it cannot be counted here */
    EVENT_GENERIC,     /* one of support/perf_event.h */
    EVENT_ENCODED,     /* PAPI has said which of the kernel's events make it up */
    EVENT_COMPONENT,   /* only PAPI_read can read it: energy, uncore, software-defined, ... */
};

/* The count of a generic or encoded event is the weighted sum of its terms'. */
struct event_recipe {
    enum event_source source;
    size_t term_count;
    struct event_term {
        struct perf_event_attr attributes;
        double weight;
    } terms[PAPI_MOST_TERMS];
};

/* -1, with words that read well after "not counted: ", if it cannot be counted; the source is set
 * either way. It loads PAPI, unless the name is a generic event's own. A preset is PAPI's if that
 * has it, and else the generic event of the same meaning. Software-defined events are taken on
 * trust, since they exist only inside the program. */
int event_probe(const char *name, struct event_recipe *recipe, struct error *why);

/* "kernel" or "PAPI"; NULL if it cannot be counted. */
const char *event_source_name(enum event_source source);
