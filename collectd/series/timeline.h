/* Takes the readings of one process, on the event loop. It keeps none: the store has the series. */
#pragma once

#include "collectd/record.h"

#define TIMELINE_REGIONS 20

/* All zeros is a new one. */
struct timeline {
    int64_t step;                       /* of the last readings */
    ARRAY(double) region_s;             /* each region's exclusive time then, by its id */
    uint32_t regions[TIMELINE_REGIONS]; /* those that have a series */
    size_t region_count;
    uint64_t most_rss_bytes, most_heap_bytes;
    double memory_rest_s; /* the least time between readings of resident memory; the caller's */
    int64_t memory_step;  /* when the next may be */
};

/* Adds to the record's readings, as of its profile's last batch. Readings that come too fast are
 * skipped, unless they are the last; the next ones make up for them. */
void timeline_read(struct timeline *timeline, struct record *record, bool is_last);

void timeline_clear(struct timeline *timeline);
