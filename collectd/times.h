/* From a profile's ticks to what reports show: seconds, exclusive time, and the open call. */
#pragma once

#include "collectd/profile.h"

/* A call that is still open counts as one call, with its time so far. */
struct path_times {
    uint64_t calls, subrs; /* recursive and untimed ones too */
    double incl_s, excl_s;
    double estimated_s;  /* the part of incl_s that stands for untimed calls */
    double shifted_s;    /* what recursion through other paths adds to its exclusive time */
    bool is_estimate;    /* it has untimed calls, or a path right beneath it has */
    double min_s, max_s; /* NAN without a call to tell them */
    bool outermost;      /* no ancestor is of the same region */
};

struct times {
    struct path_times *paths; /* as many as the profile has; the caller frees them */
    double elapsed_s, mpi_s;  /* NAN until the process has been heard from */
    bool is_mpi_estimate;     /* some MPI calls were not timed */
    uint32_t open_call;       /* a path's id, or 0 */
    double waiting_s;

    /* What the probes of all threads cost, and those of one call; NAN if that was not measured. */
    double probe_s, timed_probe_s, untimed_probe_s;
};

/* Regions with one name, such as overloads, count as one: by a region's id, `same` has that of the
 * first like it. It is NULL if all differ. */
struct times times_of(const struct profile *profile, const uint32_t *same);
