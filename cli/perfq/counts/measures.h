/* What a run's counters can tell: its events, and the catalogue's metrics that follow from them. */
#pragma once

#include "cli/perfq/request.h"
#include "support/counters/catalogue.h"

#define AUTO_MEASURES CLEANUP(measures_clear)
#define MOST_EVENTS 64 /* over all ranks, so that a set of them is the bits of a number */

typedef uint64_t event_set;
#define EVENT_BIT(place) ((event_set)1 << (place))

/* One way to get a measure from the run's events. */
struct way {
    const struct formula *formula; /* NULL for an event itself */
    event_set needs;
    int places[FORMULA_MOST_EVENTS]; /* of the formula's events among the run's */
};

struct measure {
    char *name;
    const char *meaning; /* or NULL */
    bool is_metric;
    bool is_per_routine; /* and not only for whole processes */
    struct way ways[CATALOGUE_MOST_FORMULAS];
    size_t way_count;
};

/* By an event's place: why it was not counted, and what was said of it where it was. Or NULL. */
struct reasons {
    char *missing[MOST_EVENTS], *remark[MOST_EVENTS];
    event_set estimated; /* those whose remark says why they are estimates */
};

struct measures {
    struct catalogue catalogue;
    ARRAY(struct measure) all; /* the events first, in the order in which they were asked for */
    size_t event_count;
    event_set counted, in_paths; /* on some rank */
    struct reasons reasons;      /* over all ranks */
};

/* Loads the catalogue for perfq, with a note if some or all of it cannot be read. */
void measures_load_catalogue(struct catalogue *catalogue, struct request *request);

int measures_read(struct measures *measures, struct request *request);

/* The place of an event by its name in the store, or -1. */
int measures_place(const struct measures *measures, const char *event);

/* By a user's word: in any letter case, and by any of an event's names. NULL if there is none. */
const struct measure *measures_find(const struct measures *measures, const char *word);

/* The place of an event that no rank counted, if that rules the measure out; else -1. */
int measures_lack(const struct measures *measures, const struct measure *measure);

/* The name without its PAPI_ or perf::, for a heading. */
const char *measure_heading(const struct measure *measure);

void measures_clear(struct measures *measures);
void reasons_clear(struct reasons *reasons);
