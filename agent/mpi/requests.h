/* What the agent must remember between two MPI calls: requests whose end or start has something to
 * count, and the senders of matched messages. Handles are words, so no ABI is involved. */
#pragma once

#include "agent/mpi/call.h"

struct request {
    enum __attribute__((packed)) request_kind {
        REQUEST_RECEIVE,
        REQUEST_READ,
        REQUEST_SEND,  /* only persistent ones; others are counted as they are posted */
        REQUEST_BLOCK, /* a persistent collective */
    } kind;
    bool claimed;
    uint16_t file;     /* of a read; see agent/groups/io/files.h */
    uint32_t comm_row; /* for a receive from any source; see proto/awaited.h */
    int peer, tag;
    uint64_t bytes;    /* what each start sends; for a receive, what to assume if MPI is silent */
    struct comm *comm; /* held, for a receive from any source */

    /* The call that posted or started a receive or read that has not ended yet; else NULL. */
    struct arena_path *path;
    struct thread *thread;

    word handle;
    struct request *next_spare;
};

/* Threads may be in MPI at the same time from now on, so the tables need their lock. */
void requests_share(void);

/* `release` is called for the `comm` of each request that is dropped. */
void requests_init(void (*release)(struct comm *comm));

/* A request whose place in `near` is free goes there, and the rest into a map. A place that is
 * free has the handle 0. `near` is used only while one thread at a time is in MPI. */
struct requests {
    struct request near[256] __attribute__((aligned(64)));
    struct map far;
    bool shared;
};

extern struct requests requests_table __attribute__((visibility("hidden")));

void requests_add_far(struct request request);
struct request *requests_claim_far(word handle);
void requests_drop_far(struct request *request);

ALWAYS_INLINE struct request *requests_place_of(word handle)
{
    return &requests_table.near[hash_spread32(handle) >> 24];
}

/* Remembers a copy of `request`. */
ALWAYS_INLINE void requests_add(const struct request *request)
{
    struct request *place = requests_place_of(request->handle);
    if (likely(!place->handle) && likely(!request->comm) &&
        likely(!load_relaxed(&requests_table.shared)) &&
        (likely(!requests_table.far.count) || !map_get(&requests_table.far, request->handle)))
        *place = *request;
    else
        requests_add_far(*request);
}

/* Takes the right to a request, ahead of an MPI call that may free its handle: by the time that
 * returns, another thread can have got the same handle. NULL if we do not follow it. */
ALWAYS_INLINE struct request *requests_claim(word handle)
{
    struct request *place = requests_place_of(handle);
    if (likely(place->handle == handle && !place->claimed && handle)) {
        place->claimed = true;
        return place;
    }
    bool may_be_far = load_relaxed(&requests_table.shared) || requests_table.far.count;
    return may_be_far ? requests_claim_far(handle) : NULL;
}

/* One of these ends each claim. */
ALWAYS_INLINE void requests_drop(struct request *request)
{
    if (likely((uintptr_t)request - (uintptr_t)requests_table.near < sizeof requests_table.near))
        store_release(&request->handle, 0);
    else
        requests_drop_far(request);
}

static inline void requests_unclaim(struct request *request)
{
    store_release(&request->claimed, false);
}

void matches_add(word message, int peer);

/* Forgets the message, and returns its peer or else `otherwise`. */
int matches_take(word message, int otherwise);
