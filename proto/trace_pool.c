#include "proto/trace_pool.h"

#include <sys/param.h>

#include "proto/arena.h"

#define BLOCK_SIZE (POOL_BLOCK_WORDS * sizeof(uint64_t))
#define LINE 64
#define LEAST_STRANDS 256
#define MOST_NOTES_ROOM ((size_t)64 << 20)

_Static_assert(sizeof(struct pool_header) <= LINE, "the header outgrew its room");
_Static_assert(POOL_MAX_SIZE / BLOCK_SIZE <= 1 << POOL_DETAIL_BITS, "a block must fit a detail");
_Static_assert(ARENA_MAX_SIZE / 2 / sizeof(struct arena_path) <= 1 << POOL_DETAIL_BITS,
               "a path must fit a detail");

struct pool pool_at(void *memory, size_t size)
{
    size_t blocks = size / BLOCK_SIZE, strands = MAX(blocks, LEAST_STRANDS);
    size_t strands_at = LINE + roundup(howmany(blocks, 8), LINE);
    size_t notes_at = strands_at + strands * sizeof(struct pool_strand);
    size_t words_at = roundup(notes_at + MIN(size / 8, MOST_NOTES_ROOM), BLOCK_SIZE);
    char *bytes = memory;
    return (struct pool){
        .header = memory,
        .taken = (uint64_t *)(bytes + LINE),
        .strands = (struct pool_strand *)(bytes + strands_at),
        .notes = bytes + notes_at,
        .words = (uint64_t *)(bytes + words_at),
        .strand_count = (uint32_t)strands,
        .block_count = (uint32_t)((size - words_at) / BLOCK_SIZE),
        .notes_room = (uint32_t)(words_at - notes_at),
        .size = size,
    };
}
