/* From a profile's ticks to what reports show: seconds, exclusive time, and the open call. */
#pragma once

#include "collectd/profile.h"

/* A call that is still open counts as one call, with its time so far. */
struct path_times {
    uint64_t calls, subrs;
    double incl_s, excl_s;
    double min_s, max_s; /* NAN without a call to tell them */
    bool outermost;      /* no ancestor is of the same region */
};

struct times {
    struct path_times *paths; /* as many as the profile has; the caller frees them */
    double elapsed_s, mpi_s;  /* NAN until the process has been heard from */
    uint32_t open_call;       /* a path's id, or 0 */
    double waiting_s;
};

struct times times_of(const struct profile *profile);
