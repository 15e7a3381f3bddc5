/* A meter counts the terms for one thread. Its owner reads it at each probe, and other threads do
 * now and then; a word in it says whose turn it is. */
#pragma once

#include "agent/counters/back_end.h"
#include "agent/counters/counted.h"
#include "proto/tally.h"

struct meter {
    int turn;
    pid_t thread;
    bool inherits; /* it is for the totals: it takes in the thread's offspring, and has no owner */
    bool has_owner;
    size_t first_term, term_count, event_count;
    unsigned gaps;                    /* how often its descriptors have been taken from it */
    uint64_t open_banks;              /* a bit for the first term of each */
    struct reading terms[MOST_TERMS]; /* COUNT_MISSING while one is not being counted */
    struct dial dials[MOST_TERMS];

    /* Under the lock of meters.h: where the thread's counts go, and what is added to them there. */
    struct arena_tally *published[MOST_EVENTS];
    uint64_t offsets[MOST_EVENTS];

    struct meter *next, **link;
    struct ledger *ledger; /* stays with it for the next thread */
};

/* The owner waits for its turn. Others, who must be quiet, wait for `most_ms` at most. */
void meter_take_as_owner(struct meter *meter);
bool meter_try_take(struct meter *meter, int most_ms);

ALWAYS_INLINE void meter_give_back(struct meter *meter)
{
    store_release(&meter->turn, 0);
}

/* Whether the term's total is the sum of meters like this one. */
bool meter_makes_total(const struct meter *meter, size_t term);

/* The rest is for whoever has the turn. */

/* Opens the terms that have been added since. It calls `failed` for each that cannot be. */
void meter_catch_up(struct meter *meter,
                    void (*failed)(const struct meter *meter, size_t term, const char *why));

void meter_read(struct meter *meter, enum reader reader);

/* True if one of its descriptors had this number. */
bool meter_vacate(struct meter *meter, int fd);

void meter_close(struct meter *meter);
