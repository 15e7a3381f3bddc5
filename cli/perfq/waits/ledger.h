/* Waits, summed by who waited where, and for whom. */
#pragma once

#include "support/alloc.h"

#define WAIT_ANY (-1) /* for a rank or a routine: the sum is over several */

/* In the order in which they get the time of a call that waited for several things. */
enum wait_kind {
    WAIT_LATE_SENDER,
    WAIT_COLLECTIVE,
    WAIT_LATE_RECEIVER,
    WAIT_KINDS
};

struct wait_key {
    enum wait_kind kind;
    int rank, routine;
    int cause_rank, cause_routine;
};

struct wait {
    struct wait_key key;
    int64_t from_ns, until_ns; /* which overlap with no other wait of that thread */
};

struct wait_taker {
    void (*take)(const struct wait *wait, void *context);
    void *context;
};

struct wait_row {
    struct wait_key key;
    int64_t count, total_ns, longest_ns;
};

/* All zeros is an empty one. */
struct ledger {
    ARRAY(struct wait_row) rows;
    struct map places;
    int64_t count, total_ns;
    int64_t folded; /* waits whose causing rank there was no room for */
};

void ledger_add(struct ledger *ledger, struct wait_key key, int64_t wait_ns);

/* Longest total first. Nothing can be added afterwards. */
void ledger_sort(struct ledger *ledger);

void ledger_clear(struct ledger *ledger);
