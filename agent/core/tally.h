/* The writing side of proto/tally.h. */
#pragma once

#include "agent/core/region.h"
#include "proto/arena.h"

/* With the tables' lock held: a new row of zeros, or NULL if there is no room. `path` and `name`
 * may be NULL. Like any row, it is of no use in the child of a fork. */
struct arena_tally *tally_add(enum tally_kind kind, const struct arena_path *path,
                              struct region *name);

/* To change several values at once, use arena_update_begin and arena_update_end. */
ALWAYS_INLINE void tally_set(struct arena_tally *tally, int which, uint64_t value)
{
    arena_update_begin(&tally->sequence);
    tally->values[which] = value;
    arena_update_end(&tally->sequence);
}
