/* Where each rank stands: its threads, what they wait for, and the cycles among them. */
#pragma once

#include "cli/perfq/live/gatherings.h"

/* A shorter wait is taken for ordinary work. */
#define LONG_WAIT_S 1.0

struct wait {
    const struct awaited *awaited; /* NULL in MPI_Finalize */
    struct gathering *gathering;   /* in place of a peer */
    bool is_pending;               /* for sure, whereas another of the call's may be over */
    bool is_met;                   /* the peer is in the other half of this message */
    bool is_counted;               /* counts show that the peer must leave its call first */
    int64_t unreceived;            /* of the peer's messages to this rank */
    double patience_s;             /* for what may be on its way */
};

struct waiter {
    const struct census_thread *thread;
    ARRAY(struct wait) waits; /* the pending ones if there are any, else all that may be */
    bool needs_all;
};

enum fate {
    FATE_OPEN,
    FATE_SUSPECT, /* on a cycle, unless a rank that polls or another thread breaks it */
    FATE_HUNG,    /* it waits for what can never come */
    FATE_DEADLOCKED,
};

struct standing {
    const struct census_rank *rank;
    struct waiter *waiters;    /* one for each thread */
    const struct waiter *main; /* the one that tells most; NULL without threads */
    enum fate fate;
    bool is_awaited; /* by a long wait for it in particular */
    double unreceived_bytes;
};

struct cycle {
    size_t *places; /* in `standings` */
    size_t count;
    bool is_proven;
};

struct hang {
    const struct census *census;
    struct standing *standings; /* as the census's ranks */
    struct gatherings gatherings;
    ARRAY(struct cycle) cycles; /* a few, each from a set of ranks of its own */
    size_t more_cycles;
};

static inline bool waits_long(const struct waiter *waiter)
{
    return waiter && waiter->thread->call && waiter->thread->for_s >= LONG_WAIT_S;
}

static inline bool wait_has_peer(const struct wait *wait)
{
    return wait->awaited && wait->awaited->peer >= 0;
}
