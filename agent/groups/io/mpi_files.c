#include "agent/groups/io/mpi_files.h"

#include <limits.h>

#include "agent/core/memory.h"
#include "agent/groups/io/count.h"

#define BUCKET_BITS 8

/* Chains only grow, so readers need no lock. Libraries use their handles again, and so do we. */
static struct opened {
    uintptr_t handle;
    file_id file;
    struct opened *next;
} * buckets[1 << BUCKET_BITS];

static struct opened **bucket_of(uintptr_t handle)
{
    return &buckets[hash_spread(handle) >> (64 - BUCKET_BITS)];
}

static struct opened *find(uintptr_t handle)
{
    struct opened *opened = load_acquire(bucket_of(handle));
    while (opened && opened->handle != handle)
        opened = opened->next;
    return opened;
}

file_id mpi_files_find(uintptr_t handle)
{
    const struct opened *opened = find(handle);
    return opened ? load_relaxed(&opened->file) : 0;
}

static void remember(uintptr_t handle, file_id file)
{
    tables_lock();
    struct opened *opened = find(handle);
    if (!opened && (opened = memory_take(sizeof *opened))) {
        *opened = (struct opened){handle, file, *bucket_of(handle)};
        store_release(bucket_of(handle), opened);
    }
    if (opened)
        store_relaxed(&opened->file, file);
    tables_unlock();
}

/* A name may start with the kind of its file system, as in lustre:/scratch/out. */
static file_id file_named(const char *name)
{
    char path[PATH_MAX];
    const char *colon = strchr(name, ':');
    if (realpath(name, path) || (colon && realpath(colon + 1, path)))
        return files_named(path);
    /* The library has removed it already, or this node cannot see it. */
    size_t length = name[0] != '/' && getcwd(path, sizeof path) ? strlen(path) : 0;
    snprintf(path + length, sizeof path - length, "%s%s", name[0] == '/' ? "" : "/", name);
    return files_named(path);
}

static bool counts(const struct mpi_file_call *call)
{
    return call->path && !call->path->muted;
}

void mpi_files_open(const struct mpi_file_call *call, const char *name, uintptr_t handle)
{
    if (!call->path)
        return;
    KEEP_ERRNO;
    OWN_CALLS;
    file_id file = handle ? file_named(name) : perfd_files_failed();
    if (handle)
        remember(handle, file);
    if (counts(call))
        io_enter_other(file, handle, call->path->ticks - call->ticks);
}

void mpi_files_move(const struct mpi_file_call *call, int first, uint64_t calls)
{
    if (counts(call))
        io_enter_move(call->id, first, calls, call->path->bytes - call->bytes,
                      call->path->ticks - call->ticks);
}

void mpi_files_other(const struct mpi_file_call *call)
{
    if (counts(call))
        io_enter_other(call->id, false, call->path->ticks - call->ticks);
}

void mpi_files_arrive(file_id file, uint64_t bytes)
{
    if (file)
        io_enter_move(file, FILE_READS, 0, bytes, 0);
}
