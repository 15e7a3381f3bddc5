/* The part of a trace that is exported. Calls that cross an edge of the window are cut there. */
#pragma once

#include "cli/perfq/traced_run.h"

struct excerpt {
    struct request *request; /* for its ranks, and for what is said to the user */
    const struct traced_run *run;
    struct trace_window window;
    uint64_t events; /* that have been handed over */
};

/* How far a strand has come. All zeros is its start. */
struct excerpt_strand {
    ARRAY(uint32_t) open;
    bool has_begun, has_ended;
};

typedef void excerpt_taker(const struct replay_event *played, void *context);

bool excerpt_has_strand(const struct excerpt *excerpt, size_t strand);

/* Hands `take` what the event comes to within the window: nothing, itself, or more. */
void excerpt_cut(struct excerpt *excerpt, struct excerpt_strand *strand,
                 const struct replay_event *played, excerpt_taker *take, void *context);

/* Only the cuts at those edges that come before `time_ns`, for the strand with this number. */
void excerpt_reach(struct excerpt *excerpt, struct excerpt_strand *strand, size_t number,
                   int64_t time_ns, excerpt_taker *take, void *context);

/* From now on, a signal that would end perfq only makes excerpt_check fail, so that an export can
 * remove what it has half written. */
void excerpt_catch_signals(void);
int excerpt_check(struct error *error);
