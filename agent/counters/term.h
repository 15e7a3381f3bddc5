/* What the kernel or PAPI counts: one term of an event's sum. */
#pragma once

#include "client-lib/counter_plan.h"
#include "proto/count.h"
#include "support/counters/catalogue.h"
#include "support/macros.h"

#define MOST_EVENTS CATALOGUE_MOST_CHOSEN
#define MOST_TERMS 64

enum term_kind {
    TERM_SOFTWARE,  /* the kernel has any number of these */
    TERM_HARDWARE,  /* it takes one of the CPU's few counters, so no thread counts it twice */
    TERM_COMPONENT, /* PAPI reads it; it is the node's or the process's, and no thread's */
};

struct term {
    enum term_kind kind;
    struct perf_event_attr attributes;
    int set;          /* of a component: its event set, in which it is alone with its bank */
    size_t bank_size; /* in the first term of a bank; the others follow it, and have 0 */
};

/* A count so far. Only the holder of its meter's turn changes it, but the totals read it at any
 * time. */
struct reading {
    uint64_t value;
    uint64_t running; /* rises while the event has a counter */
    unsigned flags;   /* of proto/count.h */
};

static inline struct reading reading_load(const struct reading *live)
{
    return (struct reading){load_relaxed(&live->value), load_relaxed(&live->running),
                            load_relaxed(&live->flags)};
}

static inline void reading_add(struct reading *live, uint64_t count)
{
    store_relaxed(&live->value, live->value + count);
}

static inline void reading_set_flags(struct reading *live, unsigned flags, bool are_set)
{
    store_relaxed(&live->flags, are_set ? live->flags | flags : live->flags & ~flags);
}
