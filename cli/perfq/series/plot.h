/* Time series, cut into the columns of a drawing and gathered over the ranks. */
#pragma once

#include "cli/perfq/request.h"

/* A figure is a level, or else what is added in a second. */
struct plot_column {
    int64_t ranks; /* that have data here */
    double sum, min, max;
    double peak; /* of any rank, at the finest that was ever measured */
};

struct plot_extreme {
    double figure;
    int64_t rank;
};

struct plot {
    char *metric, *kind, *unit;
    bool is_level, is_estimate;
    struct plot_column *columns;

    int64_t ranks;
    double sum; /* of the ranks' means over the window */
    struct plot_extreme least, most, peak;
    double peak_time_s;
};

struct plots {
    double from_s, to_s;
    size_t width;
    ARRAY(struct plot) list;
};

/* Fills `list` from `chunks`, a query with the columns of packed_series. The rest must be set. */
int plots_read(struct plots *plots, struct request *request, const char *chunks);

/* When the last series ends; 0 if there is none. */
int plots_read_end(struct request *request, double *end_s);

/* The process's own metrics, then counters, then routines from the heaviest down. */
void plots_sort(struct plots *plots);

void plots_clear(struct plots *plots);
