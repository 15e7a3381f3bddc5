#include "sql/trace/replay/lane.h"

#define LEAST_AHEAD 32 /* events, whatever other lanes hold */
#define MOST_AHEAD (1 << 15)
#define MOST_BYTES_AHEAD (12 << 20) /* arrays may have four times the room that they use */

static bool read_event(struct lane *lane, struct trace_event *event)
{
    if (unlikely(!lane->cursor)) {
        if (lane->is_read_out)
            return false;
        lane->cursor = trace_cursor_open(lane->road->trace, lane->strand);
    }
    if (likely(trace_next(lane->cursor, event)))
        return true;
    trace_cursor_close(TAKE(lane->cursor));
    lane->is_read_out = true;
    return false;
}

static size_t size_of(const struct lane *lane, const struct trace_event *event)
{
    return sizeof *event +
           (event->kind == TRACE_COUNTS ? lane->road->counter_count * sizeof(int64_t) : 0);
}

static int64_t *copy_counts(const struct lane *lane, struct trace_event *event)
{
    int64_t *copy = must_copy(event->counts, lane->road->counter_count * sizeof *copy);
    event->counts = copy;
    return copy;
}

static void take_from_ahead(struct lane *lane)
{
    lane->head = lane->ahead.items[lane->taken++];
    lane->road->bytes_ahead -= size_of(lane, &lane->head);
    if (lane->head.kind == TRACE_COUNTS)
        lane->counts = (int64_t *)lane->head.counts;
    size_t left = lane->ahead.count - lane->taken;
    if (left > lane->taken)
        return;
    struct trace_event *old = lane->ahead.items;
    lane->ahead.items = left ? must_copy(old + lane->taken, left * sizeof *old) : NULL;
    lane->ahead.count = lane->ahead.capacity = left;
    lane->taken = 0;
    free(old);
}

bool lane_advance(struct lane *lane)
{
    if (unlikely(lane->counts))
        free(TAKE(lane->counts));
    if (likely(lane->ahead.count == 0))
        return lane->has_head = read_event(lane, &lane->head);
    take_from_ahead(lane);
    return lane->has_head = true;
}

const struct trace_event *lane_look_further(struct lane *lane)
{
    size_t held = lane->ahead.count - lane->taken;
    if (held >= (lane->road->bytes_ahead < MOST_BYTES_AHEAD ? MOST_AHEAD : LEAST_AHEAD))
        return NULL;
    if (lane->has_head && lane->head.kind == TRACE_COUNTS && !lane->counts)
        lane->counts = copy_counts(lane, &lane->head);
    struct trace_event event;
    if (!read_event(lane, &event))
        return NULL;
    if (event.kind == TRACE_COUNTS)
        copy_counts(lane, &event);
    lane->road->bytes_ahead += size_of(lane, &event);
    struct trace_event *kept = array_push(&lane->ahead);
    *kept = event;
    return kept;
}

void lane_reset(struct lane *lane)
{
    while (lane->ahead.count > 0)
        lane_advance(lane);
    free(lane->counts);
    if (lane->cursor)
        trace_cursor_close(lane->cursor);
    *lane = (struct lane){.road = lane->road, .strand = lane->strand};
}
