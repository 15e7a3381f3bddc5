#include "sql/alias.h"

#include <fcntl.h>
#include <limits.h>
#include <sys/stat.h>

#include "sql/layout.h"
#include "support/alloc.h"
#include "support/cleanup.h"
#include "support/files.h"
#include "support/text.h"

#define ALIASES ".aliases"

static char *link_of(const char *store, const char *alias)
{
    AUTO_FREE char *name = layout_escape(alias);
    return must_format("%s/" ALIASES "/%s", store, name);
}

void alias_add(const char *store, const char *alias, const char *job)
{
    struct error ignored;
    AUTO_FREE char *directory = must_format("%s/" ALIASES, store), *link = link_of(store, alias);
    AUTO_FREE char *name = layout_escape(job), *target = must_format("../%s", name);
    make_directories(directory, &ignored);
    /* Ids come round again, and the later job is the one that users mean. */
    for (int try = 0; try < 2 && symlink(target, link) < 0 && errno == EEXIST; try++)
        unlink(link);
}

char *alias_find(const char *store, const char *alias)
{
    char target[PATH_MAX] = "";
    AUTO_FREE char *link = link_of(store, alias);
    if (readlink(link, target, sizeof target - 1) <= 0)
        return NULL;
    return must_format("%s/%s", store, text_basename(target));
}

void alias_each(const char *store, void (*visit)(const char *alias, const char *job, void *context),
                void *context)
{
    AUTO_FREE char *directory = must_format("%s/" ALIASES, store);
    AUTO_CLOSEDIR DIR *links = opendir(directory);
    for (const struct dirent *link; links && (link = readdir(links));) {
        char target[PATH_MAX] = "";
        if (readlinkat(dirfd(links), link->d_name, target, sizeof target - 1) > 0)
            visit(link->d_name, text_basename(target), context);
    }
}

void alias_drop_unused(int store, double before)
{
    int fd = openat(store, ALIASES, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
    AUTO_CLOSEDIR DIR *links = fd < 0 ? NULL : fdopendir(fd);
    for (const struct dirent *link; links && (link = readdir(links));) {
        struct stat status;
        if (fstatat(fd, link->d_name, &status, AT_SYMLINK_NOFOLLOW) == 0 &&
            (double)status.st_mtime < before && faccessat(fd, link->d_name, F_OK, 0) < 0 &&
            errno == ENOENT)
            unlinkat(fd, link->d_name, 0);
    }
    unlinkat(store, ALIASES, AT_REMOVEDIR);
}
