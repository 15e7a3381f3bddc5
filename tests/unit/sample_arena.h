/* Arenas built by hand, and read as the collector reads them. */
#pragma once

#include "tests/unit/unit.h"

#include <stdlib.h>

#include "collectd/profile.h"
#include "proto/batcher.h"
#include "proto/frame.h"

#define SAMPLE_SIZE ((size_t)8 << 20)

static inline struct arena_header *sample_arena(void)
{
    struct arena_header *arena = memset(aligned_alloc(128, SAMPLE_SIZE), 0, SAMPLE_SIZE);
    arena_format(arena, SAMPLE_SIZE, false);
    return arena;
}

static inline void *sample_row(struct arena_header *arena, enum arena_table_id table)
{
    struct arena_table *rows = &arena->tables[table];
    assert_true(rows->count < rows->capacity);
    return (char *)arena + rows->offset + rows->count++ * arena_row_sizes[table];
}

static inline uint32_t sample_text(struct arena_header *arena, const char *text)
{
    uint32_t id = arena->tables[ARENA_TEXT].count;
    do
        *(char *)sample_row(arena, ARENA_TEXT) = *text;
    while (*text++);
    return id;
}

static inline void sample_region(struct arena_header *arena, const char *name, const char *group)
{
    struct arena_region *region = sample_row(arena, ARENA_REGIONS);
    region->name = sample_text(arena, name);
    region->group = sample_text(arena, group);
}

static inline struct arena_path *sample_path(struct arena_header *arena,
                                             const struct arena_path *like)
{
    struct arena_path *path = sample_row(arena, ARENA_PATHS);
    *path = *like;
    return path;
}

static inline struct binary *no_binary(void *context, const char *path, const char *build_id)
{
    (void)context, (void)path, (void)build_id;
    return NULL;
}

struct pass {
    int result;
    size_t batches, paths, peers;
};

/* One pass, with each batch packed into a frame and unpacked again. */
static inline struct pass sample_pass(struct batcher *batcher, struct profile *profile)
{
    static uint8_t frame[FRAME_HEADER + FRAME_LIMIT];
    struct pass pass = {0};
    struct error error;
    for (bool more = true; more && pass.result == 0; pass.batches++) {
        size_t length = frame_pack(&batcher_next(batcher, &more)->base, frame, sizeof frame);
        assert_int_equal(frame_length(frame, length), length);
        Wire__Batch *batch = wire__batch__unpack(NULL, length - FRAME_HEADER, frame + FRAME_HEADER);
        pass.paths += batch->paths ? batch->paths->n_id : 0;
        pass.peers += batch->peers ? batch->peers->n_id : 0;
        pass.result = profile_merge(profile, batch, no_binary, NULL, &error);
        wire__batch__free_unpacked(batch, NULL);
    }
    return pass;
}
