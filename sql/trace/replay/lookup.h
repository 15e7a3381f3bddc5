/* Finding things in a trace's contents, and naming what its events have in common. */
#pragma once

#include "sql/trace/replay/pending.h"
#include "sql/trace/trace.h"

/* The first strand of `rank`, or NULL if it has none. */
const struct trace_strand *lookup_rank(const struct trace_contents *contents, int rank);

/* NULL if the trace does not define it. */
const struct trace_comm *lookup_comm(const struct trace_contents *contents, uint64_t id);

/* The same for the send and the receive of a message, each with the rank that it is from. */
static inline uint64_t key_of_message(const struct trace_event *event, int rank)
{
    const struct trace_message *message = &event->message;
    uint64_t own = (uint32_t)rank, peer = (uint32_t)message->peer;
    uint64_t pair = event->kind == TRACE_SEND ? own << 32 | peer : peer << 32 | own;
    return pending_key(pending_key(pending_key(message->comm, pair), (uint32_t)message->tag),
                       message->ordinal);
}

static inline uint64_t key_of_collective(const struct trace_collective *collective)
{
    return pending_key(collective->comm, collective->ordinal);
}

static inline uint64_t key_of_request(int rank, uint64_t request)
{
    return pending_key((uint32_t)rank, request);
}
