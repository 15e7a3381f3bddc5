/* A run's directory that is on no file system. Passes over nodes and drives read it as any other.
 */
#pragma once

#include "sql/db.h"
#include "support/texts.h"

struct mount {
    const char *directory;
    void (*list)(struct mount *mount, struct texts *names);
    /* As drive_load. It opens `db` if that is NULL. */
    int (*load)(struct mount *mount, const char *name, sqlite3 **db, struct error *error);
    struct mount *next;
};

/* It stays the caller's. */
void mount_add(struct mount *mount);

/* Does nothing to one that was not added. */
void mount_remove(struct mount *mount);

/* The mount whose directory is `path`, or has it; else NULL. */
struct mount *mount_of(const char *path);
