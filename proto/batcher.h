/* Turns an arena into batches. The agent's flusher and the collector's salvage both use it.
 *
 * The arena may be written to meanwhile, or be garbage: every offset is checked, and nothing is
 * read twice. It never calls malloc, so it cannot wait on a lock that the application holds. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

#include "proto/perfd.pb-c.h"
#include "support/error.h"

struct batcher;

/* The arena must stay mapped while the batcher lives. NULL if it is not one that we can read. */
struct batcher *batcher_create(const void *arena, size_t size, struct error *error);
void batcher_destroy(struct batcher *batcher);

/* Rows that changed since they were last returned, few enough for one frame. *more is false once
 * a pass over the tables is complete. The batch is valid until the next call. */
Wire__Batch *batcher_next(struct batcher *batcher, bool *more);

/* The next pass returns every row. */
void batcher_rewind(struct batcher *batcher);

/* Rows that the latest pass could not catch between two updates. */
unsigned batcher_torn_rows(const struct batcher *batcher);

/* True if the process has said goodbye. Batches then carry the time of that. */
bool batcher_ended(const struct batcher *batcher);
