/* Waits for a communicator's ranks rather than for one: collective calls, and receives from any
 * source. All who wait alike share one gathering, so that the work grows with the job's size and
 * not with its square. */
#pragma once

#include "cli/perfq/live/census.h"
#include "sql/read/rank_set.h"

enum gathering_kind {
    GATHERING_ANY_SOURCE,
    GATHERING_COLLECTIVE,
    GATHERING_FINALIZE,
};

struct gathering {
    enum gathering_kind kind;
    int64_t comm, ordinal, size;
    char name[48];  /* empty if unknown */
    int64_t root;   /* negative if unknown, or there is none */
    bool needs_all; /* it cannot end on any rank before all have begun it */

    struct rank_set members, waiting;
    struct rank_set missing;   /* those that it waits for */
    struct rank_set differing; /* of those: the ones that have begun another call in its place */
    char other_name[48];       /* the first one's call */
    int64_t other_root;
    int64_t unreported; /* members that we have no data of */
    double longest_s;

    size_t number; /* its place in `all` */
};

/* All zeros is an empty one. */
struct gatherings {
    ARRAY(struct gathering *) all;
    struct map by_key;
    struct map members; /* by a communicator's id */
};

/* The one for `awaited`, to which the rank is added as waiting. With NULL, that of MPI_Finalize.
 * Ranks must join in order. */
struct gathering *gatherings_join(struct gatherings *gatherings, const struct census *census,
                                  const struct census_rank *rank,
                                  const struct census_thread *thread,
                                  const struct awaited *awaited);

void gatherings_clear(struct gatherings *gatherings);

bool thread_finalizes(const struct census_thread *thread);

#define FOR_RANKS(rank, set)                                                     \
    for (const struct rank_range *range_ = (set)->ranges.items;                  \
         range_ && range_ < (set)->ranges.items + (set)->ranges.count; range_++) \
        for (int64_t rank = range_->first; rank <= range_->last; rank++)
