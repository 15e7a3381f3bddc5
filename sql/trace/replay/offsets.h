/* Finds an offset for each node's clock, such that no meeting ends before it has started. */
#pragma once

#include "sql/trace/replay/meetings.h"

struct offsets_problem {
    const struct meeting *meetings;
    size_t meeting_count, node_count;
    const struct mark *marks; /* that the meetings point into */
    const int64_t *times_ns;  /* of each of those, on the clocks as they are so far */
};

/* Moves only the nodes that must move. Where no offsets will do, as when clocks drift, it finds
 * those under which the worst meeting is least wrong. */
void offsets_solve(const struct offsets_problem *problem, int64_t *offsets_ns);

/* The sum of the times by which meetings end too early. */
double offsets_fault_ns(const struct offsets_problem *problem);

/* Sorts the values. Of an even number it is the lower one. */
int64_t offsets_median(int64_t *values, size_t count);
