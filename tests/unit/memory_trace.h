/* sql/trace/trace.h over events in memory, for a program that includes this once. */
#pragma once

#include "sql/trace/trace.h"
#include "support/alloc.h"

#define MOST_RANKS 64

enum {
    INIT,
    SEND,
    RECV,
    BARRIER,
    ALLTOALLV,
    WORK,
    WAIT,
    TEST_CALL
};

/* One strand for each rank. */
struct trace {
    struct trace_contents contents;
    struct trace_strand strands[MOST_RANKS];
    ARRAY(struct trace_event) events[MOST_RANKS];
    int32_t members[MOST_RANKS];
    struct trace_comm world;
    int open_cursors;
};

struct trace_cursor {
    struct trace *trace;
    size_t strand, next;
    int64_t count; /* which the next event overwrites, as a real reader's would */
};

static inline struct trace *memory_trace(int ranks, int ranks_per_node)
{
    static const struct trace_routine routines[] = {
        [INIT] = {.name = "MPI_Init", "mpi"},           [SEND] = {.name = "MPI_Send", "mpi"},
        [RECV] = {.name = "MPI_Recv", "mpi"},           [BARRIER] = {.name = "MPI_Barrier", "mpi"},
        [ALLTOALLV] = {.name = "MPI_Alltoallv", "mpi"}, [WORK] = {.name = "work", "user"},
        [WAIT] = {.name = "MPI_Wait", "mpi"},           [TEST_CALL] = {.name = "MPI_Test", "mpi"},
    };
    struct trace *trace = must_calloc(1, sizeof *trace);
    for (int rank = 0; rank < ranks; rank++) {
        trace->members[rank] = trace->strands[rank].rank = rank;
        trace->strands[rank].node = (size_t)(rank / ranks_per_node);
    }
    trace->world = (struct trace_comm){TRACE_WORLD, (uint32_t)ranks, 0, trace->members};
    trace->contents = (struct trace_contents){
        .strands = trace->strands,
        .routines = routines,
        .comms = &trace->world,
        .node_count = trace->strands[ranks - 1].node + 1,
        .strand_count = (size_t)ranks,
        .routine_count = LENGTH(routines),
        .comm_count = 1,
        .counter_count = 1,
    };
    return trace;
}

static inline void memory_trace_add(struct trace *trace, int rank, struct trace_event event)
{
    struct trace_strand *strand = &trace->strands[rank];
    if (strand->events++ == 0)
        strand->first_ns = event.time_ns;
    strand->last_ns = event.time_ns;
    *array_push(&trace->events[rank]) = event;
}

void trace_close(struct trace *trace)
{
    for (size_t i = 0; i < MOST_RANKS; i++)
        free(trace->events[i].items);
    free(trace);
}

const struct trace_contents *trace_contents(const struct trace *trace)
{
    return &trace->contents;
}

struct trace_cursor *trace_cursor_open(struct trace *trace, size_t strand)
{
    trace->open_cursors++;
    return must_copy(&(struct trace_cursor){trace, strand, 0, 0}, sizeof(struct trace_cursor));
}

void trace_cursor_close(struct trace_cursor *cursor)
{
    cursor->trace->open_cursors--;
    free(cursor);
}

/* The one counter counts the strand's events. */
bool trace_next(struct trace_cursor *cursor, struct trace_event *event)
{
    if (cursor->next == cursor->trace->events[cursor->strand].count)
        return false;
    cursor->count = (int64_t)cursor->next;
    *event = cursor->trace->events[cursor->strand].items[cursor->next++];
    if (event->kind == TRACE_COUNTS)
        event->counts = &cursor->count;
    return true;
}
