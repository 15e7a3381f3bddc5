/* The request's run as a trace and a replay of it. */
#pragma once

#include "cli/perfq/request.h"
#include "cli/perfq/window.h"
#include "sql/trace/replay/replay.h"

#define AUTO_TRACED_RUN CLEANUP(traced_run_close)

struct traced_run {
    struct trace *trace;
    const struct trace_contents *contents;
    struct replay *replay;
};

/* Chooses the run if no query has yet, and warns of what the trace lacks. -1 if it has no trace.
 * `run` starts as all zeros, and needs closing either way. */
int traced_run_open(struct traced_run *run, struct request *request);

/* After a replay: warns of the messages that it could not match, and of delays that matter. */
void traced_run_review(const struct traced_run *run, struct request *request);

void traced_run_close(struct traced_run *run);
