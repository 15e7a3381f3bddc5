#include "support/map.h"

#include "support/cleanup.h"
#include "support/macros.h"

COLD static bool grow(struct map *map)
{
    KEEP_ERRNO;
    struct map grown = {.size = map->size ? map->size * 2 : 16, .count = map->count};
    grown.slots = grown.size ? calloc(grown.size, sizeof *grown.slots) : NULL;
    if (!grown.slots)
        return false;
    MAP_FOREACH (slot, map)
        *map_slot(&grown, slot->key) = *slot;
    free(map->slots);
    *map = grown;
    return true;
}

bool map_make_room(struct map *map)
{
    return likely(map->count < map->size / 2) || grow(map);
}

bool map_put(struct map *map, uint64_t key, void *value)
{
    if (!map_make_room(map))
        return false;
    struct map_slot *slot = map_slot(map, key);
    map->count += !slot->value;
    *slot = (struct map_slot){key, value};
    return true;
}

void *map_remove(struct map *map, uint64_t key)
{
    struct map_slot *found = map->count ? map_slot(map, key) : NULL;
    if (!found || !found->value)
        return NULL;
    void *value = found->value;

    /* Later entries that probed past the hole move into it, so no tombstones build up. */
    uint32_t mask = map->size - 1;
    uint32_t hole = (uint32_t)(found - map->slots);
    for (uint32_t at = (hole + 1) & mask; map->slots[at].value; at = (at + 1) & mask) {
        uint32_t travelled = (at - map_home(map, map->slots[at].key)) & mask;
        if (travelled >= ((at - hole) & mask)) {
            map->slots[hole] = map->slots[at];
            hole = at;
        }
    }
    map->slots[hole].value = NULL;
    map->count--;
    return value;
}

void map_empty(struct map *map)
{
    MAP_FOREACH (slot, map)
        slot->value = NULL;
    map->count = 0;
}

void map_clear(struct map *map)
{
    free(map->slots);
    *map = (struct map){0};
}
