#include "collectd/trace/tap.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <sys/stat.h>

#include "collectd/profile.h"

struct tap *tap_create(const Wire__Hello *hello, int fd)
{
    struct stat status;
    int seals = fcntl(fd, F_GET_SEALS);
    if (seals < 0 || !(seals & F_SEAL_SHRINK) || fstat(fd, &status) < 0 ||
        (size_t)status.st_size < POOL_MIN_SIZE || (size_t)status.st_size > POOL_MAX_SIZE)
        return NULL;
    size_t size = (size_t)status.st_size;
    struct pool_header *header = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
    if (header == MAP_FAILED)
        return NULL;
    if (header->magic != POOL_MAGIC) {
        munmap(header, size);
        return NULL;
    }
    store_release(&header->reader, (uint32_t)getpid());
    struct tap *tap = must_calloc(1, sizeof *tap);
    *tap = (struct tap){
        .image = hello->image,
        .limit = hello->trace_limit,
        .start = stamp_from_wire(hello->start),
        .met = clock_stamp(true),
        .use_counter = header->use_counter,
        .is_shrunk = header->is_shrunk,
        .pool = pool_at(header, size),
    };
    return tap;
}

void tap_unmap(struct tap *tap)
{
    if (tap->pool.header)
        munmap(TAKE(tap->pool.header), tap->pool.size);
}

void tap_destroy(struct tap *tap)
{
    tap_unmap(tap);
    for (size_t i = 0; i < tap->threads.count; i++)
        lane_destroy(tap->threads.items[i].lane);
    for (size_t i = 0; i < tap->sealed.count; i++)
        free(tap->sealed.items[i]);
    free(tap->threads.items);
    free(tap->sealed.items);
    free(tap->notes.items);
    free(tap->paths_told.items);
    free(tap);
}

size_t tap_read(struct tap *tap, uint32_t most_blocks, bool keeps)
{
    const struct pool *pool = &tap->pool;
    if (!pool->header ||
        (tap->is_taken_over = load_acquire(&pool->header->reader) != (uint32_t)getpid()))
        return 0;
    uint32_t threads = load_acquire(&pool->header->strands);
    for (uint32_t i = (uint32_t)tap->threads.count; i < MIN(threads, pool->strand_count); i++)
        array_push(&tap->threads)->lane = lane_create(pool, i, tap->image, &tap->sealed);

    size_t words = 0;
    for (size_t i = 0; i < tap->threads.count; i++) {
        struct tap_thread *thread = &tap->threads.items[i];
        words += lane_read(thread->lane, MIN(most_blocks, pool->block_count), keeps);
        uint64_t dropped = load_relaxed(&pool->strands[i].dropped);
        thread->unbuffered = MAX(dropped, thread->lane->place.dropped);
    }
    /* After the events, so that all that they refer to is there. */
    size_t noted = load_acquire(&pool->header->notes_size);
    if (noted > tap->notes.count && noted <= pool->notes_room)
        bytes_add(&tap->notes, pool->notes + tap->notes.count, noted - tap->notes.count);
    return words;
}

/* A call's messages come right after its exit, unless the thread loses its core just then. */
void tap_seal(struct tap *tap, bool is_last)
{
    for (size_t i = 0; i < tap->threads.count; i++) {
        struct tap_thread *thread = &tap->threads.items[i];
        if (is_last || thread->taken_at_seal == thread->lane->place.taken)
            lane_release(thread->lane);
        thread->taken_at_seal = thread->lane->place.taken;
        packer_seal(&thread->lane->packer);
    }
}

size_t tap_backlog(const struct tap *tap)
{
    size_t bytes = 0;
    for (size_t i = 0; i < tap->sealed.count; i++)
        bytes += tap->sealed.items[i]->size;
    return bytes;
}
