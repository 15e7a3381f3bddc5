/* From the tallies of one event to what reports show of each path: see proto/count.h. */
#pragma once

#include "collectd/times.h"

struct path_count {
    bool is_known, is_estimate;
    uint64_t incl, excl;
};

/* One for each of the profile's paths; the caller frees them. `total` is the event's
 * TALLY_PROCESS_COUNT. Calls that are open count up to the last reading of their thread. */
struct path_count *counts_of(const struct profile *profile, const struct times *times,
                             const struct profile_tally *total);
