/* Counters as OTF2's metrics. A record cannot leave a value out, so each set of counters that were
 * read together is a class of its own, and one that could not be read is in none. */
#pragma once

#include "cli/perfq/export/otf2/definer.h"
#include "sql/trace/trace.h"
#include "support/alloc.h"

struct metrics {
    const struct trace_contents *contents;
    ARRAY(uint64_t) classes; /* a bit for each counter */
    bool is_sparse;          /* some entry or exit has no counts */
};

void metrics_write(struct metrics *metrics, OTF2_EvtWriter *writer,
                   const struct trace_event *event);
void metrics_define(const struct metrics *metrics, struct definer *definer);
