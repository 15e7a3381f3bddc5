/* What a trace says of its nodes' clocks. In a meeting, which is a message or a collective, no part
 * can end before all have started. A long trace yields a sample of them, fair to each pair of
 * nodes. */
#pragma once

#include "sql/trace/trace.h"
#include "support/alloc.h"

/* A start or an end, on its node's own clock. */
struct mark {
    uint64_t key;
    int64_t time_ns;
    uint32_t node;
    uint16_t stratum;
    bool is_end;
};

struct meeting {
    const struct mark *starts, *ends, *after; /* each kind runs up to the next pointer */
    int64_t time_ns;                          /* for the caller's use */
};

/* When a node's ranks were all in one call. Each is 0 if the trace does not tell. */
struct stay {
    int64_t last_entry_ns, first_exit_ns;
};

struct meetings {
    ARRAY(struct meeting) list;
    ARRAY(struct mark) marks;
    struct stay *inits, *finalizes; /* by node */
};

/* Takes one pass over the trace, a strand at a time. */
void meetings_gather(struct meetings *meetings, struct trace *trace);
void meetings_clear(struct meetings *meetings);
