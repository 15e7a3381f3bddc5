/* The part of a trace that is exported. Calls that cross an edge of the window are cut there. */
#pragma once

#include <stdio.h>

#include "cli/perfq/traced_run.h"

struct excerpt {
    struct request *request; /* for its ranks, and for what is said to the user */
    const struct traced_run *run;
    struct window window;
    uint64_t events; /* that have been handed over */
};

/* How far a strand has come. All zeros is its start. */
struct excerpt_strand {
    ARRAY(uint32_t) open;
    bool has_begun, has_ended;
};

typedef void excerpt_taker(const struct replay_event *played, void *context);

bool excerpt_has_strand(const struct excerpt *excerpt, size_t strand);

/* Whether the send of this receive is in the excerpt too, so that an arrow can join them. */
bool excerpt_has_send(const struct excerpt *excerpt, const struct replay_event *receive);

/* Hands `take` what the event comes to within the window: nothing, itself, or more. */
void excerpt_cut(struct excerpt *excerpt, struct excerpt_strand *strand,
                 const struct replay_event *played, excerpt_taker *take, void *context);

/* Hands `take` the whole excerpt in the order of time, but stops once `file` has an error.
 * -1 if interrupted. */
int excerpt_play(struct excerpt *excerpt, FILE *file, excerpt_taker *take, void *context);

/* From now on, a signal that would end perfq only makes excerpt_check fail, so that an export can
 * remove what it has half written. */
void excerpt_catch_signals(void);
int excerpt_check(struct error *error);
