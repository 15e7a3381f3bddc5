#include "agent/core/tables.h"

#include <fcntl.h>
#include <pthread.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <sys/resource.h>

#include "agent/core/quiet.h"

struct tables tables;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static __thread bool is_holder __attribute__((tls_model("initial-exec")));

static size_t limit_of(int resource)
{
    struct rlimit limit = {RLIM_INFINITY, RLIM_INFINITY};
    getrlimit(resource, &limit);
    return limit.rlim_cur;
}

/* Where address space is limited it belongs to the program, and we take a small part. */
static size_t affordable_size(void)
{
    size_t size = MIN(ARENA_MAX_SIZE, limit_of(RLIMIT_AS) / 100);
    return MAX(ARENA_MIN_SIZE, size / ARENA_MIN_SIZE * ARENA_MIN_SIZE);
}

/* Growing a memfd past the limit on file sizes would kill the process. */
static void *map_shared(size_t *size)
{
    size_t allowed = MIN(*size, limit_of(RLIMIT_FSIZE) / ARENA_MIN_SIZE * ARENA_MIN_SIZE);
    if (allowed == 0)
        return MAP_FAILED;
    AUTO_CLOSE int fd = memfd_create("perfd-arena", MFD_CLOEXEC | MFD_ALLOW_SEALING);
    if (fd < 0 || ftruncate(fd, (off_t)allowed) < 0 ||
        fcntl(fd, F_ADD_SEALS, F_SEAL_SHRINK | F_SEAL_GROW | F_SEAL_SEAL) < 0)
        return MAP_FAILED;
    void *memory = mmap(NULL, allowed, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
    if (memory != MAP_FAILED) {
        *size = allowed;
        held_fd_take(&tables.memfd, take_fd(&fd));
    }
    return memory;
}

static void *map_private(void *address, size_t size)
{
    int flags = MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | (address ? MAP_FIXED : 0);
    return mmap(address, size, PROT_READ | PROT_WRITE, flags, -1, 0);
}

int tables_create(struct error *error)
{
    size_t size = affordable_size();
    void *memory = map_shared(&size);
    if (memory == MAP_FAILED)
        memory = map_private(NULL, size);
    if (memory == MAP_FAILED)
        return error_errno(error, "no memory for the profile");
    /* A huge page for each table, or a core dump of them all, would touch what is never used. */
    madvise(memory, size, MADV_NOHUGEPAGE);
    madvise(memory, size, MADV_DONTDUMP);

    tables.size = size;
    tables.reads_inline = tables.use_counter = clock_counter_trusted();
    arena_format(memory, size, tables.use_counter);
    tables.header = memory;
    tables.paths = tables_row(ARENA_PATHS, 0);
    tables.sizes = tables_row(ARENA_SIZES, 0);
    return 0;
}

/* The child may yet return through a wrapper, so the addresses stay valid. */
void tables_forget(void)
{
    lock = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
    held_fd_close(&tables.memfd);
    if (tables.header)
        map_private(tables.header, tables.size);
}

void tables_lock(void)
{
    quiet_begin();
    pthread_mutex_lock(&lock);
    is_holder = true;
}

bool tables_lock_is_own(void)
{
    return is_holder;
}

void tables_unlock(void)
{
    is_holder = false;
    pthread_mutex_unlock(&lock);
    quiet_end();
}

void *tables_row(enum arena_table_id table, uint32_t id)
{
    return (char *)tables.header + tables.header->tables[table].offset +
           id * arena_row_sizes[table];
}

static bool has_room(enum arena_table_id table, size_t rows)
{
    return tables.header->tables[table].count + rows <= tables.header->tables[table].capacity;
}

static void publish(enum arena_table_id table, size_t rows)
{
    uint32_t *count = &tables.header->tables[table].count;
    store_release(count, *count + (uint32_t)rows);
}

void *tables_next(enum arena_table_id table, uint32_t spare, uint32_t *id)
{
    if (!has_room(table, (size_t)spare + 1))
        return NULL;
    *id = tables.header->tables[table].count;
    return tables_row(table, *id);
}

void tables_publish(enum arena_table_id table)
{
    publish(table, 1);
}

uint32_t tables_add_text(const char *text)
{
    size_t size = strlen(text) + 1;
    if (!has_room(ARENA_TEXT, size))
        return 0;
    uint32_t id = tables.header->tables[ARENA_TEXT].count;
    memcpy(tables_row(ARENA_TEXT, id), text, size);
    publish(ARENA_TEXT, size);
    return id;
}

const char *tables_text(uint32_t id)
{
    return tables_row(ARENA_TEXT, id);
}

void tables_count_loss(enum loss kind)
{
    __atomic_add_fetch(&tables.header->losses[kind], 1, __ATOMIC_RELAXED);
}

COLD uint64_t clock_out_of_line(void)
{
    return tables.use_counter ? clock_counter() : clock_ns(CLOCK_MONOTONIC);
}
