/* A strand under way: its next event, and those behind it that had to be looked at early. It has a
 * cursor only from its first event to its last, so short threads cost nothing for long. */
#pragma once

#include "sql/trace/trace.h"
#include "support/alloc.h"

/* What all lanes of a trace share. */
struct road {
    struct trace *trace;
    size_t counter_count;
    size_t bytes_ahead;
};

/* All zeros, but for the first two members, is a lane at its start. */
struct lane {
    struct road *road;
    size_t strand;
    struct trace_event head; /* valid once lane_advance has returned true */
    bool has_head;

    struct trace_cursor *cursor;
    bool is_read_out;
    ARRAY(struct trace_event) ahead;
    size_t taken;    /* of those */
    int64_t *counts; /* the head's, if they are a copy */
};

/* Makes the next event the head. False at the end. */
bool lane_advance(struct lane *lane);

/* Reads one more event early, and returns it. NULL at the end, or if there is no room. */
const struct trace_event *lane_look_further(struct lane *lane);

/* Back to the start. */
void lane_reset(struct lane *lane);
