/* A list of ranks, kept as runs at even distances. A communicator of any size mostly has a few. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "support/macros.h"

struct rank_run {
    int32_t first, step;
    uint32_t count;
    uint32_t place; /* of `first` in the list; a trace's reader does not trust it */
};

/* All zeros is an empty list. */
struct rank_runs {
    struct rank_run *items;
    uint32_t count, room;
    uint32_t size; /* the ranks in all runs */
};

/* Appends a rank, or -1. False without memory. */
bool rank_runs_add(struct rank_runs *runs, int32_t rank);
void rank_runs_clear(struct rank_runs *runs);

const struct rank_run *rank_runs_search(const struct rank_runs *runs, uint32_t place);

/* `place` is below the list's size. */
static inline int32_t rank_runs_at(const struct rank_runs *runs, uint32_t place)
{
    const struct rank_run *run =
        likely(place < runs->items->count) ? runs->items : rank_runs_search(runs, place);
    return run->first + run->step * (int32_t)(place - run->place);
}
