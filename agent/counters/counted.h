/* The events that this process counts. They are only ever added, under the lock of meters.h, and
 * each count is raised after its entry is whole.
 *
 * An event is a weighted sum of terms, which events that are added together share. A back end reads
 * terms in banks. */
#pragma once

#include "agent/core/region.h"
#include "agent/counters/term.h"
#include "client-lib/counter_plan.h"

struct event {
    struct planned_event plan;
    struct region name;
    bool is_in_probes; /* see COUNT_IN_PROBES */
    size_t term_count; /* 0 if it is not counted */
    uint8_t terms[PAPI_MOST_TERMS];
};

struct counted {
    pid_t process;   /* a child of vfork or clone has our memory, but is not counted */
    bool sees_calls; /* the program's close and pthread_create come through the agent */
    size_t event_count, term_count;
    struct event events[MOST_EVENTS];
    struct term terms[MOST_TERMS];
};

extern struct counted counted __attribute__((visibility("hidden")));

/* The event's index, or -1. Letter case does not matter, nor which of its names a generic one has.
 */
int counted_find(const char *name);

/* Finds terms for the events from `first` up to `end`, whose plans are in place. One for which
 * that fails gets a reason. The caller raises event_count, once the terms are being counted. */
void counted_take_in(size_t first, size_t end);

/* An event's count from those of all terms. */
static inline struct reading event_reading(const struct event *event, const struct reading *terms)
{
    const struct event_term *parts = event->plan.recipe.terms;
    if (unlikely(!event->term_count))
        return (struct reading){.flags = COUNT_MISSING};
    struct reading reading = reading_load(&terms[event->terms[0]]);
    if (likely(event->term_count == 1 && parts[0].weight == 1))
        return reading;
    double sum = 0;
    for (size_t i = 0; i < event->term_count; i++) {
        struct reading term = reading_load(&terms[event->terms[i]]);
        sum += parts[i].weight * (double)term.value;
        reading.running = term.running < reading.running ? term.running : reading.running;
        reading.flags |= term.flags;
    }
    reading.value = sum > 0 ? (uint64_t)(sum + 0.5) : 0;
    return reading;
}
