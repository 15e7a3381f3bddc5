/* What waits for its other half, such as a send for its receive. In a trace with gaps that may
 * never come, so a full table forgets its oldest entry. */
#pragma once

#include "support/map.h"

struct pending {
    size_t size; /* of an entry */
    uint32_t most;
    void (*forget)(void *entry, void *context); /* may be NULL */
    void *context;

    uint64_t forgotten; /* for want of room */
    struct map places;
    struct pending_link *oldest, *newest, *spare;
};

/* A map doubles when it is half full, so this is the most that 2^(bits + 1) slots hold. */
#define PENDING_MOST(bits) ((1U << (bits)) - 1)

/* The entry of `key`, which is all zeros if it is new. Making it may forget another. */
void *pending_get(struct pending *pending, uint64_t key);

/* NULL if there is none. */
void *pending_find(const struct pending *pending, uint64_t key);

/* Does not call `forget`. */
void pending_remove(struct pending *pending, void *entry);

/* Forgets all entries, and frees their memory. The table can be used again. */
void pending_clear(struct pending *pending);

/* Chain calls to make one key of several numbers. */
static inline uint64_t pending_key(uint64_t key, uint64_t number)
{
    key = hash_spread(key);
    key = hash_spread((key ^ key >> 32) + number + 1);
    return key ^ key >> 29;
}
