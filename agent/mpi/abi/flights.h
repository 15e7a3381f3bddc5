/* In a traced run: the requests that are under way, and the order in which receives match.
 *
 * A channel's messages go to its receives in the order of posting, which need not be that of their
 * ends. So a receive gets its number when it, or a later one in its channel, is seen to end. */
#pragma once

#include <pthread.h>

#include "agent/mpi/abi/lineage.h"
#include "agent/mpi/requests.h"
#include "support/cleanup.h"

struct flight {
    enum flight_kind {
        FLIGHT_SEND,
        FLIGHT_RECEIVE,
        FLIGHT_COLLECTIVE,
    } kind;
    struct envelope {
        int rank, tag; /* the communicator's own rank; negative for any */
    } posted, known;
    bool is_persistent, is_active, is_exchange;
    bool is_claimed;  /* by a call that may end it */
    bool is_asked;    /* MPI is being asked about it, so it cannot be claimed */
    bool is_queued;   /* it is in its context's list */
    bool is_in_doubt; /* the program has tried to cancel it */
    bool is_cancelled;
    bool is_overtaken; /* a later receive was numbered before we knew this one's channel */
    bool has_status;
    struct context *context; /* held; NULL where the end has no use for it */
    uint64_t bytes, ordinal;
    uint64_t request;      /* 0 if its start was not recorded */
    uint64_t send_request; /* the other half of MPI_Isendrecv */
    uint64_t asked_in;     /* the last search that asked MPI about it */
    int32_t root;

    word handle;
    struct flight *twin, *last_twin; /* libraries give all that end at once the same handle */
    struct flight *previous, *next;
};

extern pthread_mutex_t flights_mutex PER_ABI(flights_mutex);

ALWAYS_INLINE bool flights_lock(void)
{
    return unlikely(load_relaxed(&requests_table.shared)) &&
           pthread_mutex_lock(&flights_mutex) == 0;
}

ALWAYS_INLINE void flights_unlock(const bool *locked)
{
    if (unlikely(*locked))
        pthread_mutex_unlock(&flights_mutex);
}

/* To the end of the block. All functions below need it, and two of them let go of it meanwhile. */
#define FLIGHTS_LOCKED \
    CLEANUP(flights_unlock) __attribute__((unused)) const bool flights_locked = flights_lock()

/* Holds `context`, which may be NULL. NULL without memory. */
struct flight *flight_create(enum flight_kind kind, struct context *context) PER_ABI(flight_create);
void flight_destroy(struct flight *flight) PER_ABI(flight_destroy);

/* From now on it is found by its request's handle. */
void flights_add(struct flight *flight, word handle) PER_ABI(flights_add);

/* Takes it out, ahead of a call that may free the handle. NULL if there is none. */
struct flight *flights_claim(word handle) PER_ABI(flights_claim);
void flights_give_back(struct flight *flight) PER_ABI(flights_give_back);

/* A receive has been posted, with the envelope in `posted`. */
void flight_queue(struct flight *flight) PER_ABI(flight_queue);

/* Notes the status of a receive that has ended. */
void flight_learn(struct flight *flight, const MPI_Status *status) PER_ABI(flight_learn);

/* Sets the `ordinal` of a receive that has ended. One that was never queued counts as the last. */
void flight_number(struct flight *flight) PER_ABI(flight_number);

/* The same by MPI_Message, between a matching probe and its receive. */
void flights_add_match(struct flight *flight, word message) PER_ABI(flights_add_match);
struct flight *flights_take_match(word message) PER_ABI(flights_take_match);
