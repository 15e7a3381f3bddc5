/* What the time series are made from: totals and levels of one process, each at one moment. */
#pragma once

#include <stdint.h>

#include "support/alloc.h"

/* The numbers are stored. */
enum series_source {
    SERIES_PROCESS, /* the key is an enum process_metric */
    SERIES_SUMMARY, /* the key is a place in the summary set */
    SERIES_COUNT,   /* the key is the profile's region that names the event */
    SERIES_REGION,  /* the key is the profile's region; its exclusive time */
};

enum process_metric {
    METRIC_MPI,
    METRIC_MESSAGES,
    METRIC_BYTES,
    METRIC_CPU,
    METRIC_RSS,
    METRIC_HEAP,
};

struct reading {
    enum series_source source;
    uint32_t key;
    int64_t step;  /* since the process began; see sql/points.h */
    int64_t value; /* not negative */
};

/* The readings of one series are in the order of time. */
typedef ARRAY(struct reading) reading_list;
