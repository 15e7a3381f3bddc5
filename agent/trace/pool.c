#include "agent/trace/pool.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <sys/resource.h>

#include "agent/core/tables.h"
#include "support/cleanup.h"

#define NOT_FULL UINT64_MAX

struct pool pool;
struct held_fd pool_memfd;

/* `blocks_back` as it was when the last search found nothing. */
static uint64_t full_at;

/* Address space belongs to the program, and growing a memfd past the limit on files kills it. */
static size_t affordable_size(size_t wanted)
{
    struct rlimit space = {RLIM_INFINITY, RLIM_INFINITY}, file = space;
    getrlimit(RLIMIT_AS, &space);
    getrlimit(RLIMIT_FSIZE, &file);
    return MIN(MIN(wanted, MAX(space.rlim_cur / 100, POOL_MIN_SIZE)), file.rlim_cur);
}

int pool_create(size_t wanted, struct error *error)
{
    size_t size = affordable_size(wanted);
    if (size < POOL_MIN_SIZE)
        return error_set(error, "files may have only %zu bytes (see: ulimit -f)", size);
    AUTO_CLOSE int fd = memfd_create("perfd-trace", MFD_CLOEXEC | MFD_ALLOW_SEALING);
    void *memory = MAP_FAILED;
    if (fd < 0 || ftruncate(fd, (off_t)size) < 0 ||
        fcntl(fd, F_ADD_SEALS, F_SEAL_SHRINK | F_SEAL_GROW | F_SEAL_SEAL) < 0 ||
        (memory = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0)) == MAP_FAILED)
        return error_errno(error, "cannot share memory with the collector");
    madvise(memory, size, MADV_NOHUGEPAGE);
    madvise(memory, size, MADV_DONTDUMP);
    held_fd_take(&pool_memfd, take_fd(&fd));

    full_at = NOT_FULL;
    pool = pool_at(memory, size);
    *pool.header =
        (struct pool_header){POOL_MAGIC, (uintptr_t)pool.words, .use_counter = tables.use_counter,
                             .is_shrunk = size < wanted};
    return 0;
}

/* The child may yet return through a wrapper, so the addresses stay valid. */
void pool_forget(void)
{
    held_fd_close(&pool_memfd);
    if (pool.header)
        (void)!mmap(pool.header, pool.size, PROT_READ | PROT_WRITE,
                    MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_FIXED, -1, 0);
    pool.header = NULL;
}

/* The lowest free block, so that a process touches no more memory than it needs. */
bool pool_take_block(uint32_t *block)
{
    uint32_t back = load_acquire(&pool.header->blocks_back);
    if (back == load_relaxed(&full_at))
        return false;
    for (uint32_t at = 0; at < howmany(pool.block_count, 64); at++) {
        for (uint64_t taken = load_relaxed(&pool.taken[at]); ~taken;) {
            uint64_t bit = ~taken & (taken + 1);
            *block = 64 * at + (uint32_t)__builtin_ctzll(bit);
            if (*block >= pool.block_count)
                break;
            if (!((taken = __atomic_fetch_or(&pool.taken[at], bit, __ATOMIC_ACQUIRE)) & bit))
                return true;
        }
    }
    store_relaxed(&full_at, back);
    return false;
}

static bool publish_note(size_t size)
{
    store_release(&pool.header->notes_size, pool.header->notes_size + (uint32_t)size);
    return size > 0;
}

bool pool_note_comm(const struct comm_note *comm)
{
    uint32_t used = pool.header->notes_size;
    return publish_note(note_of_comm(comm, pool.notes + used, pool.notes_room - used));
}

bool pool_note_counter(uint32_t place, const char *name)
{
    uint32_t used = pool.header->notes_size;
    return publish_note(note_of_counter(place, name, pool.notes + used, pool.notes_room - used));
}
