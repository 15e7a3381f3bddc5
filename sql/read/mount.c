#include "sql/read/mount.h"

#include <string.h>

static struct mount *mounts;

void mount_add(struct mount *mount)
{
    mount->next = mounts;
    mounts = mount;
}

void mount_remove(struct mount *mount)
{
    struct mount **link = &mounts;
    while (*link && *link != mount)
        link = &(*link)->next;
    if (*link)
        *link = mount->next;
}

struct mount *mount_of(const char *path)
{
    for (struct mount *mount = mounts; mount; mount = mount->next) {
        size_t length = strlen(mount->directory);
        if (strncmp(path, mount->directory, length) == 0 && strchr("/", path[length]))
            return mount;
    }
    return NULL;
}
