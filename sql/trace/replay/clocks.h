/* Brings the nodes' clocks into line, by the program's own messages and collectives. Clocks that
 * contradict none of those are left exactly as they are. */
#pragma once

#include "sql/trace/replay/bounds.h"
#include "sql/trace/trace.h"

#define CLOCK_PIECES 256

/* What to add to a node's times: straight pieces of equal length, from its first event on. */
struct aligned_clock {
    int64_t first_ns;
    double pieces_per_ns;
    int64_t offsets_ns[CLOCK_PIECES + 1];
};

/* A clock for each node. The caller frees them. With several nodes it takes a pass. */
struct aligned_clock *clocks_align(struct trace *trace);

static inline int64_t aligned_clock_read(const struct aligned_clock *clock, int64_t time_ns)
{
    double place = (double)(time_ns - clock->first_ns) * clock->pieces_per_ns;
    if (place <= 0 || place >= CLOCK_PIECES)
        return bounded_time((__int128)time_ns + clock->offsets_ns[place <= 0 ? 0 : CLOCK_PIECES]);
    int piece = (int)place;
    const int64_t *offsets = &clock->offsets_ns[piece];
    return bounded_time((__int128)time_ns + offsets[0] +
                        (int64_t)((double)(offsets[1] - offsets[0]) * (place - piece)));
}
