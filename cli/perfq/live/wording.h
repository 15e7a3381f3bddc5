/* The words that `stuck` and `top` have for a rank's state. The caller frees what these return. */
#pragma once

#include "cli/perfq/live/hang.h"
#include "cli/perfq/render/cell.h"

/* "rank 3" or "ranks 0-2,5", for a tidy set. */
char *words_for_ranks(const struct rank_set *set);

/* "waiting", "polling", "outside MPI", "stopped", or how it ended. `waiter` may be NULL. */
const char *word_for_doing(const struct census_rank *rank, const struct waiter *waiter);

/* The call site; outside MPI, whatever is known of where it is. NULL if nothing is. */
char *words_for_place(const struct census_rank *rank, const struct waiter *waiter);

/* Such as "MPI_Recv from rank 1 with tag 42". */
char *words_for_call(const struct waiter *waiter);

/* Ranks that are waited for. All zeros is none. */
struct wanted {
    struct rank_set ranks;
    struct map gatherings; /* those that have been added */
    bool takes_any, has_unknown;
};

void wanted_add(struct wanted *wanted, const struct waiter *waiter);

/* Such as "1,3" or "any"; NULL if there are none. */
char *wanted_text(struct wanted *wanted);
void wanted_clear(struct wanted *wanted);

/* The peer and tag of the first message that it waits for; missing if it has none, or takes any. */
struct cell cell_of_peer(const struct waiter *waiter);
struct cell cell_of_tag(const struct waiter *waiter);

/* Such as "2.5 s" or "3 h 20 min". */
const char *words_for_seconds(double seconds, struct spelling *room);
#define SECONDS(seconds) words_for_seconds(seconds, &(struct spelling){{0}})
