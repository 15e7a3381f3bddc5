#include "collectd/salvage.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>

#include "proto/batcher.h"
#include "support/cleanup.h"

struct salvage {
    void *arena;
    size_t size;
    bool is_resident;
};

struct salvage *salvage_create(int given, struct error *error)
{
    AUTO_CLOSE int fd = given;
    struct stat status;
    int seals = fcntl(fd, F_GET_SEALS);
    if (seals < 0 || !(seals & F_SEAL_SHRINK) || fstat(fd, &status) < 0 ||
        (size_t)status.st_size < ARENA_MIN_SIZE || (size_t)status.st_size > ARENA_MAX_SIZE) {
        error_set(error, "the arena is not a sealed memory file of a valid size");
        return NULL;
    }
    void *arena = mmap(NULL, (size_t)status.st_size, PROT_READ, MAP_SHARED, fd, 0);
    if (arena == MAP_FAILED) {
        error_errno(error, "cannot map the arena");
        return NULL;
    }
    struct salvage *salvage = must_calloc(1, sizeof *salvage);
    *salvage = (struct salvage){arena, (size_t)status.st_size, false};
    return salvage;
}

void salvage_destroy(struct salvage *salvage)
{
    if (salvage)
        munmap(salvage->arena, salvage->size);
    free(salvage);
}

const void *salvage_table(const struct salvage *salvage, enum arena_table_id table, size_t *size)
{
    const struct arena_table *place = &((const struct arena_header *)salvage->arena)->tables[table];
    uint64_t offset = load_relaxed(&place->offset);
    *size = load_relaxed(&place->capacity) * arena_row_sizes[table];
    bool fits = offset % 128 == 0 && offset <= salvage->size && *size <= salvage->size - offset;
    return fits ? (const char *)salvage->arena + offset : NULL;
}

int salvage_read(struct salvage *salvage, struct profile *profile, binary_source *source,
                 void *context, struct salvaged *salvaged, struct error *error)
{
    struct batcher *batcher = batcher_create(salvage->arena, salvage->size, error);
    if (!batcher)
        return -1;
    salvage->is_resident = true;
    int result = 0;
    for (bool more = true; more && result == 0;)
        result = profile_merge(profile, batcher_next(batcher, &more), source, context, error);
    *salvaged = (struct salvaged){batcher_ended(batcher), batcher_torn_rows(batcher)};
    batcher_destroy(batcher);
    return result;
}

void salvage_rest(struct salvage *salvage)
{
    if (salvage->is_resident)
        madvise(salvage->arena, salvage->size, MADV_DONTNEED);
    salvage->is_resident = false;
}
