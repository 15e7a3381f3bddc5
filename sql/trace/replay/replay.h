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

/* What had to be done to the times, and to the messages, that have been played so far. */
struct replay_tally {
    int64_t clock_spread_ns; /* how far apart the nodes' wall clocks were */
    uint64_t delays;         /* receives that still came too early, and were put off */
    int64_t longest_delay_ns;
    uint64_t sends, receives;
    uint64_t unmatched; /* receives without a send */
};

struct replay_tally replay_tally(const struct replay *replay);

/* One strand by itself, with the times that replay_next gives it, for a reader that cannot have all
 * strands under way at once. The first call plays the rest of the trace. */
struct replay_solo *replay_solo_open(struct replay *replay, size_t strand);
void replay_solo_close(struct replay_solo *solo);
bool replay_solo_next(struct replay_solo *solo, struct trace_event *event);
