#include "proto/arena.h"

#define HEADER_ROOM 1024

_Static_assert(sizeof(struct arena_header) <= HEADER_ROOM, "the header outgrew its room");
_Static_assert(LOSS_KINDS <= LENGTH(((struct arena_header *)0)->losses), "too many losses");

const size_t arena_row_sizes[ARENA_TABLES] = {
    [ARENA_TALLIES] = sizeof(struct arena_tally),
    [ARENA_PATHS] = sizeof(struct arena_path),
    [ARENA_PEERS] = sizeof(struct arena_peer),
    [ARENA_SIZES] = sizeof(struct arena_sizes),
    [ARENA_REGIONS] = sizeof(struct arena_region),
    [ARENA_OBJECTS] = sizeof(struct arena_object),
    [ARENA_TEXT] = 1,
    [ARENA_SAMPLES] = 1,
};

/* Each table's part of the arena, in 168ths. The header has the last. */
static const size_t shares[ARENA_TABLES] = {
    [ARENA_TALLIES] = 32, [ARENA_PATHS] = 64,  [ARENA_PEERS] = 36, [ARENA_SIZES] = 16,
    [ARENA_REGIONS] = 2,  [ARENA_OBJECTS] = 1, [ARENA_TEXT] = 8,   [ARENA_SAMPLES] = 8,
};

static size_t room_for(enum arena_table_id table, size_t size)
{
    return size * shares[table] / 168 / 128 * 128;
}

uint32_t arena_row_limit(enum arena_table_id table)
{
    return (uint32_t)(room_for(table, ARENA_MAX_SIZE) / arena_row_sizes[table]);
}

void arena_format(struct arena_header *header, size_t size, bool use_counter)
{
    size_t offset = HEADER_ROOM;
    for (int table = 0; table < ARENA_TABLES; table++) {
        size_t room = room_for(table, size);
        header->tables[table] = (struct arena_table){
            .offset = offset,
            .capacity = (uint32_t)(room / arena_row_sizes[table]),
            .count = 1,
        };
        offset += room;
    }
    header->use_counter = use_counter;
    header->version = ARENA_VERSION;
    header->magic = ARENA_MAGIC;
}
