/* The events of a trace, as the agent states them and as readers get them back. */
#pragma once

#include <stdint.h>

#define TRACE_WORLD 1 /* the id of MPI_COMM_WORLD */
#define TRACE_NO_RANK (-1)

/* Within a call, those that happen at its entry come first, and those at its exit last. */
enum trace_kind {
    TRACE_ENTER,
    TRACE_LEAVE,
    TRACE_SEND,       /* at the entry of the call that starts it */
    TRACE_POST,       /* at the entry of the call that starts a non-blocking receive */
    TRACE_COLLECTIVE, /* at the entry of the call that starts it */
    TRACE_RECEIVE,    /* at the exit of the call that ends it */
    TRACE_COMPLETE,   /* the same for any other request, and for a cancelled receive */
    TRACE_COUNTS,     /* the thread's counters, just ahead of an entry or exit */
    TRACE_GAP,        /* events are missing here: they were dropped, or tracing was off */
};

/* A message is the same on both sides if comm, sender, receiver, tag and ordinal are. So it can be
 * matched whatever else is missing. TRACE_POST and TRACE_COMPLETE have only `request`. */
struct trace_message {
    uint64_t comm;    /* the same on all of its ranks */
    uint64_t ordinal; /* from 1, among those with this comm, sender, receiver and tag; 0: unknown */
    uint64_t bytes;
    uint64_t request; /* 0 in a blocking call; else from 1, rising within the rank */
    int32_t peer;     /* in MPI_COMM_WORLD */
    int32_t tag;
};

/* Which collective it is follows from the name of the call. Calls that make a communicator, a
 * window or a file are among them. MPI_Start of a persistent one has the ordinal of its _init call
 * shifted left by TRACE_START_BITS, plus the number of the start. */
#define TRACE_START_BITS 32
#define TRACE_SYNC_BIT (UINT64_C(1) << 63) /* in the ordinal of the barrier ahead of one */
struct trace_collective {
    uint64_t comm;
    uint64_t ordinal; /* from 1, among the collectives on `comm` */
    uint64_t bytes;   /* as in the profile */
    uint64_t request;
    int32_t root; /* in MPI_COMM_WORLD, or TRACE_NO_RANK */
};

/* An intercommunicator has both of its groups here, in the same order on both sides. */
struct trace_comm {
    uint64_t id;
    uint32_t size;
    uint32_t first_size;  /* of an intercommunicator's first group; else 0 */
    const int32_t *ranks; /* in MPI_COMM_WORLD, or TRACE_NO_RANK for a process outside it */
};
