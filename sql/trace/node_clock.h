/* A node's clock: from its ticks to nanoseconds since 1970.
 *
 * It follows the monotonic clock between the anchors that the collector has noted, and is tied to
 * the wall clock at one moment. So it never steps, whatever the wall clock does. */
#pragma once

#include "sql/trace/format.h"
#include "support/alloc.h"

struct node_clock {
    ARRAY(struct trace_anchor) anchors;
    struct trace_anchor latest;
    uint64_t wall_less_monotonic;
};

/* One straight piece of it. All zeros holds for no ticks. */
struct clock_piece {
    uint64_t from, span; /* the ticks that it holds for */
    uint64_t ticks, ns;
    int64_t slope; /* in units of 2^-CLOCK_SLOPE_BITS ns for each tick */
};

#define CLOCK_SLOPE_BITS 40

void node_clock_add(struct node_clock *clock, struct trace_anchor anchor);

/* After the last anchor. */
void node_clock_tie(struct node_clock *clock, const struct trace_head *head);

struct clock_piece node_clock_piece(const struct node_clock *clock, bool use_counter,
                                    uint64_t ticks);

/* Never negative, and far enough from overflow that readers can add and subtract times. */
static inline int64_t clock_piece_ns(const struct clock_piece *piece, uint64_t ticks)
{
    __int128 passed = (__int128)(int64_t)(ticks - piece->ticks) * piece->slope;
    return (int64_t)((piece->ns + (uint64_t)(passed >> CLOCK_SLOPE_BITS)) & (INT64_MAX >> 1));
}
