#include "sql/trace/node_clock.h"

#include <sys/param.h>

/* An anchor is good to some tens of nanoseconds, so two that are close give a poor rate. */
#define LEAST_DISTANCE_NS 250000000

static const struct trace_anchor *last_of(const struct node_clock *clock)
{
    return &clock->anchors.items[clock->anchors.count - 1];
}

void node_clock_add(struct node_clock *clock, struct trace_anchor anchor)
{
    if (anchor.ticks <= clock->latest.ticks || anchor.monotonic_ns <= clock->latest.monotonic_ns)
        return;
    clock->latest = anchor;
    if (!clock->anchors.count ||
        anchor.monotonic_ns - last_of(clock)->monotonic_ns >= LEAST_DISTANCE_NS)
        *array_push(&clock->anchors) = anchor;
}

void node_clock_tie(struct node_clock *clock, const struct trace_head *head)
{
    if (clock->anchors.count == 1 && clock->latest.ticks != last_of(clock)->ticks)
        *array_push(&clock->anchors) = clock->latest;
    struct clock_piece piece = node_clock_piece(clock, head->use_counter, head->ticks);
    clock->wall_less_monotonic = head->wall_ns - (uint64_t)clock_piece_ns(&piece, head->ticks);
}

struct clock_piece node_clock_piece(const struct node_clock *clock, bool use_counter,
                                    uint64_t ticks)
{
    if (!use_counter || clock->anchors.count < 2)
        return (struct clock_piece){.span = UINT64_MAX,
                                    .ns = clock->wall_less_monotonic,
                                    .slope = INT64_C(1) << CLOCK_SLOPE_BITS};
    const struct trace_anchor *low = clock->anchors.items, *high = last_of(clock);
    while (high - low > 1) {
        const struct trace_anchor *middle = low + (high - low) / 2;
        *(middle->ticks <= ticks ? &low : &high) = middle;
    }
    unsigned __int128 rise = high->monotonic_ns - low->monotonic_ns;
    uint64_t from = low == clock->anchors.items ? 0 : low->ticks;
    return (struct clock_piece){
        .from = from,
        .span = (high == last_of(clock) ? UINT64_MAX : high->ticks) - from,
        .ticks = low->ticks,
        .ns = low->monotonic_ns + clock->wall_less_monotonic,
        .slope = (int64_t)MIN((rise << CLOCK_SLOPE_BITS) / (high->ticks - low->ticks), INT64_MAX),
    };
}
