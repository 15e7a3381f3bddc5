/* Counts added up over calls, threads and ranks, and what a measure comes to from them.
 *
 * Not every rank has every event. So counts are summed apart for each set of events that was
 * counted together, and a metric takes only the sums that have all of its events: a ratio never
 * has a rank in its numerator that its denominator lacks. */
#pragma once

#include "cli/perfq/counts/measures.h"

#define AUTO_SUMS CLEANUP(sums_clear)

enum extent {
    INCLUSIVE,
    EXCLUSIVE,
    EXTENTS
};

/* One path's counts, or one process's. */
struct reading {
    event_set counted, estimated;
    double seconds[EXTENTS];
    wide_int counts[MOST_EVENTS][EXTENTS]; /* only those that were counted are looked at */
};

/* All zeros is nothing yet. */
struct sums {
    struct part *parts;
};

struct amount {
    double value;   /* NAN if it is missing */
    wide_int count; /* the same exactly, for an event */
    double seconds; /* in which it was counted */
    int64_t ranks, of_ranks;
    bool is_estimated, is_partial;
    const struct way *way; /* NULL if its events were never counted together */
};

void reading_start(struct reading *reading, double incl_s, double excl_s);
void reading_add(struct reading *reading, int place, int64_t incl, int64_t excl, bool is_estimated);

/* A recursive call is not `outermost`: its inclusive counts are part of another's. */
void sums_add(struct sums *sums, const struct reading *reading, bool outermost);

/* Says that these sums are those of one rank, for an amount's count of ranks. */
void sums_close_rank(struct sums *sums);

void sums_merge(struct sums *sums, const struct sums *more);

/* The events that were counted in some of it. */
event_set sums_counted(const struct sums *sums);

/* Of a metric's formulas it takes the first that covers most. The sums may be NULL. */
struct amount sums_amount(const struct sums *sums, const struct measure *measure,
                          enum extent extent);

void sums_clear(struct sums *sums);

/* The cell may point into the amount. */
struct cell amount_cell(const struct amount *amount);
struct cell amount_rate(const struct amount *amount);
