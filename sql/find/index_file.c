#include "sql/find/index_file.h"

#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <sys/resource.h>
#include <sys/uio.h>

#include "sql/find/stamp.h"
#include "support/cleanup.h"
#include "support/files.h"
#include "support/text.h"

#define SUFFIX ".index"
#define KEPT_S (180 * 86400L) /* since it was last written: its store may be gone */
#define LARGEST_BYTES (INT32_MAX - 4096)

static bool is_ours(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 && status.st_uid == geteuid();
}

/* NULL if there is none. Under sudo, HOME may still be somebody else's. */
static char *cache_directory(void)
{
    const char *cache = text_from_environment("XDG_CACHE_HOME");
    const char *home = text_from_environment("HOME");
    if (cache && cache[0] == '/')
        return is_ours(cache) || access(cache, F_OK) < 0 ? must_format("%s/perfd", cache) : NULL;
    return home && home[0] == '/' && is_ours(home) ? must_format("%s/.cache/perfd", home) : NULL;
}

/* Groups decide what can be read. Their order does not. */
static uint64_t hash_groups(uint64_t hash)
{
    int count = getgroups(0, NULL);
    AUTO_FREE gid_t *groups = must_calloc((size_t)count + 1, sizeof *groups);
    count = getgroups(count, groups);
    uint64_t sum = hash_number(HASH_START, getegid());
    for (int i = 0; i < count; i++)
        sum += groups[i] == getegid() ? 0 : hash_number(HASH_START, groups[i]);
    return hash_number(hash, sum);
}

static char *path_in(const char *directory, const char *store, const char *kind)
{
    AUTO_FREE char *real = directory ? realpath(store, NULL) : NULL;
    if (!real)
        return NULL;
    uint64_t id = hash_groups(hash_text(HASH_START, real));
    return must_format("%s/%016" PRIx64 "-%s" SUFFIX, directory, id, kind);
}

/* It starts from the program's own identity: another build may lay out or work out things anew. */
static uint64_t checksum(const char *bytes, size_t size)
{
    struct stat self = {0};
    stat("/proc/self/exe", &self);
    uint64_t sum = stamp_mix(stamp_mix(size, (uint64_t)self.st_size), (uint64_t)self.st_mtime);
    size_t at = 0;
    for (uint64_t word; at + sizeof word <= size; at += sizeof word) {
        memcpy(&word, bytes + at, sizeof word);
        sum = stamp_mix(sum, word);
    }
    return at < size ? hash_bytes(sum, bytes + at, size - at) : sum;
}

void *index_file_load(const char *store, const char *kind, size_t *size)
{
    AUTO_FREE char *directory = cache_directory(), *path = path_in(directory, store, kind);
    AUTO_CLOSE int fd = path ? open(path, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC) : -1;
    struct stat status;
    uint64_t sum;
    if (fd < 0 || fstat(fd, &status) < 0 || status.st_uid != geteuid() ||
        status.st_size <= (off_t)sizeof sum || status.st_size > LARGEST_BYTES)
        return NULL;
    *size = (size_t)status.st_size - sizeof sum;
    AUTO_FREE char *bytes = malloc(*size);
    const struct iovec parts[] = {{&sum, sizeof sum}, {bytes, *size}};
    if (!bytes || readv(fd, parts, LENGTH(parts)) != status.st_size ||
        sum != checksum(bytes, *size))
        return NULL;
    return TAKE(bytes);
}

static void drop_old_files(const char *directory)
{
    static bool is_done;
    AUTO_CLOSEDIR DIR *entries = is_done ? NULL : opendir(directory);
    is_done = true;
    for (const struct dirent *entry; entries && (entry = readdir(entries));) {
        struct stat status;
        if (strstr(entry->d_name, SUFFIX) &&
            fstatat(dirfd(entries), entry->d_name, &status, AT_SYMLINK_NOFOLLOW) == 0 &&
            status.st_mtime < time(NULL) - KEPT_S)
            unlinkat(dirfd(entries), entry->d_name, 0);
    }
}

/* Past `ulimit -f`, a write would end the process. */
static bool may_write(size_t size)
{
    struct rlimit limit;
    return size <= LARGEST_BYTES && getrlimit(RLIMIT_FSIZE, &limit) == 0 && size <= limit.rlim_cur;
}

/* Not synced, and two writers may share the copy: the checksum refuses whatever comes of that. */
void index_file_save(const char *store, const char *kind, const struct bytes *bytes)
{
    struct error ignored;
    uint64_t sum = checksum(bytes->items, bytes->count);
    size_t size = sizeof sum + bytes->count;
    AUTO_FREE char *directory = cache_directory(), *path = path_in(directory, store, kind);
    if (!path || !may_write(size) || make_directories(directory, &ignored) < 0)
        return;
    drop_old_files(directory);
    AUTO_FREE char *copy = must_format("%s.part", path);
    unlink(copy);
    AUTO_CLOSE int fd = open(copy, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    const struct iovec parts[] = {{&sum, sizeof sum}, {bytes->items, bytes->count}};
    if (fd < 0)
        return;
    /* Renaming over a file makes ext4 write the new one out at once. */
    bool is_written = writev(fd, parts, LENGTH(parts)) == (ssize_t)size;
    unlink(path);
    if (!is_written || rename(copy, path) < 0)
        unlink(copy);
}
