/* The table `receipts` has a second note of each run, on another shard. It is written after the
 * run's row, so a receipt without that row shows a shard that has lost it. */
#pragma once

#include "cli/perfq/engine/history.h"
#include "support/map.h"

#define AUTO_IDS CLEANUP(ids_clear)

struct ids {
    uint64_t *items;
    size_t count, capacity;
};

static inline void ids_clear(struct ids *ids)
{
    free(ids->items);
    *ids = (struct ids){0};
}

/* Adds the row to an INSERT, which it starts if `insert` is empty. */
void receipts_put(struct bytes *insert, const struct run *run, const struct history_entry *entry);

/* Puts the ids of those that meet `condition`, which is SQL on user, job and alias, in the map. */
int receipts_read(struct engine *engine, const char *condition, struct map *ids,
                  struct error *error);

/* Adds the ids of the lost runs among them. */
int receipts_find_lost(struct engine *engine, const char *condition, struct ids *lost,
                       struct error *error);

/* Fails if there is such a run, and names one. */
int receipts_check(struct engine *engine, const char *condition, struct error *error);
