/* Plays a trace on one clock for all nodes, with each receive joined to its send. */
#pragma once

#include "sql/trace/trace.h"

struct replay;

/* The call in which a message was sent. */
struct replay_sender {
    size_t strand;
    uint32_t routine;
    int64_t time_ns;
};

struct replay_event {
    size_t strand;
    struct trace_event event; /* its time counts from the start of the trace */
    uint64_t message;         /* from 1, and the same in a send and its receive; 0 if unmatched */
    struct replay_sender sender; /* of a receive that has a `message` */
};

/* Works out the nodes' clocks, which may take a pass over the trace. */
struct replay *replay_create(struct trace *trace);
void replay_destroy(struct replay *replay);

/* The moment that is time 0, in nanoseconds since 1970. */
int64_t replay_origin_ns(const struct replay *replay);

/* False at the end. Time never runs backwards, and a receive comes after its send. Every send has
 * a `message`, even one whose receive never comes. */
bool replay_next(struct replay *replay, struct replay_event *event);

/* Starts again, with the same times and numbers. */
void replay_rewind(struct replay *replay);
