#include "agent/groups/heap/blocks.h"

#include <sys/mman.h>
#include <sys/param.h>
#include <sys/syscall.h>

#include "agent/groups/heap/turn.h"
#include "support/cleanup.h"
#include "support/hash.h"
#include "support/macros.h"

/* Allocators give each thread its own stretch of addresses, so threads seldom meet in a shard. */
#define SHARD_BITS 9
#define STRETCH_BITS 16

#define PAGE 4096

struct slot {
    uintptr_t address; /* 0 if it is free */
    struct block block;
};

/* Open addressing. It grows by a third when three quarters full, so a block takes 21 to 29 B. */
static struct shard {
    struct turn turn;
    size_t size, count;
    struct slot *slots;
} __attribute__((aligned(64))) shards[1 << SHARD_BITS];

static struct shard *lock_shard_of(uintptr_t address)
{
    struct shard *shard = &shards[hash_spread(address >> STRETCH_BITS) >> (64 - SHARD_BITS)];
    return turn_take(&shard->turn) ? shard : NULL;
}

/* One multiplication leaves long runs for some distances between blocks. */
static size_t home(const struct shard *shard, uintptr_t address)
{
    uint64_t hash = hash_spread(address);
    return (size_t)((unsigned __int128)hash_spread(hash ^ hash >> 32) * shard->size >> 64);
}

static size_t after(const struct shard *shard, size_t at)
{
    return at + 1 < shard->size ? at + 1 : 0;
}

/* The address's slot, or else the free one where it would go. */
static size_t find(const struct shard *shard, uintptr_t address)
{
    size_t at = home(shard, address);
    while (shard->slots[at].address && shard->slots[at].address != address)
        at = after(shard, at);
    return at;
}

/* It passes by the C library, whose mmap may be wrapped, and by another tool too. */
COLD static bool grow(struct shard *shard)
{
    KEEP_ERRNO;
    struct shard old = {.size = shard->size, .slots = shard->slots};
    size_t bytes = roundup((old.size + old.size / 3 + 1) * sizeof(struct slot), PAGE);
    long memory = syscall(SYS_mmap, NULL, bytes, PROT_READ | PROT_WRITE,
                          MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE, -1, 0L);
    if (memory == -1)
        return false;
    shard->slots = (struct slot *)memory;
    shard->size = bytes / sizeof(struct slot);
    for (size_t at = 0; at < old.size; at++) {
        if (old.slots[at].address)
            shard->slots[find(shard, old.slots[at].address)] = old.slots[at];
    }
    if (old.slots)
        syscall(SYS_munmap, old.slots, old.size * sizeof(struct slot));
    return true;
}

enum blocks_result blocks_add(uintptr_t address, struct block block, struct block *replaced)
{
    struct shard *shard = lock_shard_of(address);
    if (unlikely(!shard))
        return BLOCKS_NO_ROOM;
    enum blocks_result result = BLOCKS_NO_ROOM;
    if (likely(shard->count < shard->size / 4 * 3) || grow(shard)) {
        struct slot *slot = &shard->slots[find(shard, address)];
        result = slot->address ? BLOCKS_REPLACED : BLOCKS_ADDED;
        if (unlikely(slot->address))
            *replaced = slot->block;
        else
            shard->count++;
        *slot = (struct slot){address, block};
    }
    turn_end(&shard->turn);
    return result;
}

/* Moves up the blocks that a search would no longer reach. */
static void close_gap(struct shard *shard, size_t gap)
{
    for (size_t at = after(shard, gap); shard->slots[at].address; at = after(shard, at)) {
        size_t from = home(shard, shard->slots[at].address);
        if (at - from >= at - gap) { /* unsigned, so it holds around the table's end too */
            shard->slots[gap] = shard->slots[at];
            gap = at;
        }
    }
    shard->slots[gap].address = 0;
}

bool blocks_remove(uintptr_t address, struct block *removed)
{
    struct shard *shard = lock_shard_of(address);
    if (unlikely(!shard))
        return false;
    size_t at = shard->count ? find(shard, address) : 0;
    bool found = shard->count && shard->slots[at].address;
    if (found) {
        *removed = shard->slots[at].block;
        close_gap(shard, at);
        shard->count--;
    }
    turn_end(&shard->turn);
    return found;
}

size_t blocks_footprint(void)
{
    size_t bytes = sizeof shards;
    for (size_t i = 0; i < LENGTH(shards); i++)
        bytes += load_relaxed(&shards[i].size) * sizeof(struct slot);
    return bytes;
}

void blocks_forget(void)
{
    memset(shards, 0, sizeof shards);
}
