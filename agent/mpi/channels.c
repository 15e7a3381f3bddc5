#include "agent/mpi/channels.h"

#include <sys/param.h>

#include "support/cleanup.h"
#include "support/macros.h"

#define LEAST_ROOM ((size_t)1 << 17) /* channels in each of the two maps */
#define ROOM_PER_RANK 8
#define RANGES 1024

/* The tags of the forgotten channels with some of the peers lie in here. Tags that never repeat
 * mostly count up, so a new one lies outside, and is known to have had no message. */
struct tag_range {
    uint32_t first, end;
};

static struct tag_range *range_of(const struct channels *channels, uint64_t key)
{
    return &channels->forgotten[(key >> 32) % RANGES];
}

static bool may_be_forgotten(const struct channels *channels, uint64_t key)
{
    const struct tag_range *range = channels->forgotten ? range_of(channels, key) : NULL;
    return channels->is_lost ||
           (range && (uint32_t)key >= range->first && (uint32_t)key < range->end);
}

/* Forgets those that have not been used since the last time. */
static void age(struct channels *channels)
{
    if (!channels->forgotten)
        channels->forgotten = calloc(RANGES, sizeof *channels->forgotten);
    channels->is_lost |= !channels->forgotten;
    MAP_FOREACH (slot, &channels->old) {
        if (!channels->forgotten)
            break;
        struct tag_range *range = range_of(channels, slot->key);
        uint32_t tag = (uint32_t)slot->key;
        range->first = range->end ? MIN(range->first, tag) : tag;
        range->end = MAX(range->end, tag + 1);
    }
    map_clear(&channels->old);
    channels->old = channels->young;
    channels->young = (struct map){0};
}

static NOINLINE uint64_t next_in_idle_channel(struct channels *channels, uint64_t key, int ranks)
{
    KEEP_ERRNO;
    uintptr_t count = (uintptr_t)map_remove(&channels->old, key);
    if (!count && may_be_forgotten(channels, key))
        return 0;
    if (channels->young.count >= MAX(LEAST_ROOM, ROOM_PER_RANK * (size_t)ranks))
        age(channels);
    channels->is_lost |= !map_put(&channels->young, key, (void *)++count);
    return count;
}

uint64_t channels_next(struct channels *channels, enum channel_way way, int rank, int tag,
                       int ranks)
{
    uint64_t key = (2 * (uint64_t)rank + way) << 32 | (uint32_t)tag;
    struct map_slot *slot = channels->young.count ? map_slot(&channels->young, key) : NULL;
    if (unlikely(!slot || !slot->value))
        return next_in_idle_channel(channels, key, ranks);
    slot->value = (void *)((uintptr_t)slot->value + 1);
    return (uintptr_t)slot->value;
}

void channels_clear(struct channels *channels)
{
    map_clear(&channels->young);
    map_clear(&channels->old);
    free(channels->forgotten);
    *channels = (struct channels){0};
}
