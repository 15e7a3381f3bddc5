#include "agent/groups/io/files.h"

#include <fcntl.h>
#include <limits.h>
#include <pthread.h>
#include <stdio.h>
#include <sys/syscall.h>

#include "agent/core/memory.h"
#include "agent/core/region.h"
#include "agent/core/tables.h"
#include "agent/groups/io/naming.h"
#include "support/cleanup.h"
#include "support/hash.h"

#define BUCKETS 4096
#define MOST_NAME_BYTES ((size_t)1500 << 10) /* the program's regions share their room */

file_id perfd_files_by_descriptor[FILES_DESCRIPTORS];
bool perfd_files_wanted;

struct file {
    struct region region;
    file_id id, next_in_bucket;
    char name[];
};

/* Under the tables' lock. */
static struct table {
    struct file *by_id[FILES_IDS];
    file_id buckets[BUCKETS];
    file_id count, named_count;
    size_t name_bytes;
    char link[PATH_MAX + 16]; /* a signal handler's stack may be small */
} * table;

static file_id add(struct file_name name, file_id *bucket)
{
    size_t size = strlen(name.text) + 1;
    bool is_named = name.text[0] == '/';
    if (table->count == FILES_IDS - 1 || (is_named && (table->named_count == FILES_LIMIT ||
                                                       table->name_bytes + size > MOST_NAME_BYTES)))
        return 0;
    struct file *file = memory_take(sizeof *file + size);
    if (!file)
        return 0;
    file->region = (struct region){.name = memcpy(file->name, name.text, size), .group = name.kind};
    file->id = ++table->count;
    file->next_in_bucket = *bucket;
    table->named_count += is_named;
    table->name_bytes += size;
    table->by_id[file->id] = file;
    return *bucket = file->id;
}

static file_id find_or_add(struct file_name name)
{
    file_id *bucket = &table->buckets[hash_text(HASH_START, name.text) % BUCKETS], id = *bucket;
    while (id && strcmp(table->by_id[id]->name, name.text) != 0)
        id = table->by_id[id]->next_in_bucket;
    return id ? id : add(name, bucket);
}

static file_id find_or_fold(struct file_name name)
{
    file_id id = find_or_add(name);
    if (id)
        return id;
    tables_count_loss(LOSS_FOLDED_FILES);
    return find_or_add((struct file_name){"(other files)", "file"});
}

/* On success the tables' lock is held. */
static bool lock_table(void)
{
    tables_lock();
    if (table || (table = memory_take(sizeof *table)))
        return true;
    tables_count_loss(LOSS_NO_MEMORY);
    tables_unlock();
    return false;
}

static file_id name_descriptor(int fd)
{
    char path[48];
    snprintf(path, sizeof path, "/proc/thread-self/fd/%d", fd);
    long length = syscall(SYS_readlinkat, AT_FDCWD, path, table->link, sizeof table->link - 1);
    if (length < 0 && syscall(SYS_fcntl, fd, F_GETFD) < 0)
        return 0;
    table->link[length < 0 ? 0 : length] = '\0';
    return find_or_fold(file_name_of(table->link, fd));
}

file_id perfd_files_look_up(int fd)
{
    KEEP_ERRNO;
    if (!lock_table())
        return 0;
    file_id file = name_descriptor(fd);
    files_set(fd, file);
    tables_unlock();
    return file;
}

file_id perfd_files_failed(void)
{
    KEEP_ERRNO;
    if (!lock_table())
        return 0;
    file_id file = find_or_add((struct file_name){"(failed opens)", "other"});
    tables_unlock();
    return file;
}

file_id files_named(const char *path)
{
    KEEP_ERRNO;
    if (!lock_table())
        return 0;
    snprintf(table->link, sizeof table->link, "%s", path);
    file_id file = find_or_fold(file_name_of(table->link, -1));
    tables_unlock();
    return file;
}

struct region *files_region(file_id file)
{
    return table && table->by_id[file] ? &table->by_id[file]->region : NULL;
}

/* A child that records has files of its own. */
static void forget(void)
{
    if (TAKE(table))
        memset(perfd_files_by_descriptor, 0, sizeof perfd_files_by_descriptor);
}

__attribute__((constructor)) static void watch_forks(void)
{
    pthread_atfork(NULL, NULL, forget);
}
