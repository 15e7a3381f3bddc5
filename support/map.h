/* A hash map from 64-bit keys to pointers. All zeros is an empty map. It takes no lock. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "support/hash.h"

struct map_slot {
    uint64_t key;
    void *value; /* NULL in a free slot */
};

struct map {
    struct map_slot *slots;
    uint32_t size; /* a power of two */
    uint32_t count;
};

#define MAP_FOREACH(slot, map)                                                                    \
    for (struct map_slot *slot = (map)->slots; slot && slot < (map)->slots + (map)->size; slot++) \
        if (slot->value)

static inline uint32_t map_home(const struct map *map, uint64_t key)
{
    return (uint32_t)(hash_spread(key) >> 32) & (map->size - 1);
}

/* The slot that holds `key`, or else the free one where it would go. Needs size > 0. */
static inline struct map_slot *map_slot(const struct map *map, uint64_t key)
{
    uint32_t at = map_home(map, key);
    while (map->slots[at].value && map->slots[at].key != key)
        at = (at + 1) & (map->size - 1);
    return &map->slots[at];
}

/* NULL if the key is absent. */
static inline void *map_get(const struct map *map, uint64_t key)
{
    return map->count ? map_slot(map, key)->value : NULL;
}

/* Adds or replaces; `value` must not be NULL. False, with the map unchanged, if memory ran out. */
bool map_put(struct map *map, uint64_t key, void *value);

/* After a true result, the next map_put neither allocates nor fails. */
bool map_make_room(struct map *map);

/* Returns the value that the key had, or NULL. */
void *map_remove(struct map *map, uint64_t key);

/* Removes all keys, and keeps the room. */
void map_empty(struct map *map);

/* Frees the map's own memory, not the values, and leaves it empty. */
void map_clear(struct map *map);

/* For maps whose values are ints. */
static inline void *map_value_of(int number)
{
    return (void *)((uintptr_t)(unsigned)number << 1 | 1);
}

static inline int map_int_of(const void *value)
{
    return (int)((uintptr_t)value >> 1);
}
