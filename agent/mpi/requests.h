/* What the agent must remember between two MPI calls: requests whose end or start has something to
 * count, and the senders of matched messages. Handles are words, so no ABI is involved. */
#pragma once

#include "agent/mpi/call.h"

struct request {
    enum request_kind {
        REQUEST_RECEIVE,
        REQUEST_READ,
        REQUEST_SEND,  /* only persistent ones; others are counted as they are posted */
        REQUEST_BLOCK, /* a persistent collective */
    } kind;
    bool claimed;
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

/* Remembers a copy of `request`. */
void requests_add(const struct request *request);

/* Takes the right to a request, ahead of an MPI call that may free its handle: by the time that
 * returns, another thread can have got the same handle. NULL if we do not follow it. */
struct request *requests_claim(word handle);

/* One of these ends each claim. */
void requests_drop(struct request *request);

static inline void requests_unclaim(struct request *request)
{
    store_release(&request->claimed, false);
}

void matches_add(word message, int peer);

/* Forgets the message, and returns its peer or else `otherwise`. */
int matches_take(word message, int otherwise);
