/* Reads a run's trace: a strand of events for each thread, on its own node's clock.
 * It is for one thread at a time. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

#include "proto/trace_event.h"
#include "support/error.h"
#include "support/texts.h"

struct trace;
struct trace_cursor;

/* A routine at one call site. Its number is the same for all strands. */
struct trace_routine {
    const char *name, *group;
    const char *site, *file; /* NULL if unknown */
    int line;
};

struct trace_strand {
    int rank, thread;
    size_t node;               /* its place in `nodes` */
    uint64_t events, dropped;  /* what is stored, and what was lost to a full buffer or a limit */
    int64_t first_ns, last_ns; /* the times of its first and last event */
};

struct trace_contents {
    const char *const *nodes;
    const struct trace_strand *strands; /* by rank, then thread */
    const struct trace_routine *routines;
    const struct trace_comm *comms; /* by id, with MPI_COMM_WORLD in a run that has one */
    const char *const *counters;
    size_t node_count, strand_count, routine_count, comm_count, counter_count;
};

#define TRACE_NO_COUNT INT64_MIN

struct trace_event {
    enum trace_kind kind;
    uint32_t routine; /* that is entered or left; for other kinds, the innermost open one */
    /* Since 1970. All ranks of a node share one clock, which never steps or runs backwards. */
    int64_t time_ns;
    union {
        struct trace_message message;
        struct trace_collective collective;
        const int64_t *counts; /* the thread's totals, by `counters`; valid until the next event */
        uint64_t dropped;      /* of a gap; 0 if tracing was off */
        bool is_cut;           /* an entry or exit that is not the real one; see trace_next */
    };
};

/* NULL, with the reason, if the run in `directory` has no trace. Files that cannot be read, or
 * only in part, are named in `problems`, which must outlast the trace. */
struct trace *trace_open(const char *directory, struct texts *problems, struct error *error);
void trace_close(struct trace *trace);

/* A file that was cut between two records looks whole. This names it among the problems if it has
 * some of a rank's events, and fewer than the profile knows of. */
void trace_expect(struct trace *trace, int64_t rank, uint64_t events);

const struct trace_contents *trace_contents(const struct trace *trace);

/* From the strand's start. Any number can be open; each holds no descriptor, and at most 40 KiB
 * beside its stack of calls. */
struct trace_cursor *trace_cursor_open(struct trace *trace, size_t strand);
void trace_cursor_close(struct trace_cursor *cursor);

/* False at the strand's end. Entries and exits always nest and pair up: what is open at a gap or
 * at the end is left there, and what is open after a gap is entered again, both with `is_cut`. So
 * is a region that outlives what it began in. `events` counts all but those and the gaps. */
bool trace_next(struct trace_cursor *cursor, struct trace_event *event);
