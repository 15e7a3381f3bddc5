/* Which file a process had at which address, and when. */
#pragma once

#include "collectd/sampling/module.h"

struct mapping {
    uint64_t start, end, offset, inode;
    uint64_t since, until; /* monotonic nanoseconds; `until` is when another took its place */
    struct module *module; /* NULL for code that was made at run time */
};

/* All zeros but the pid is an empty one. It keeps every module that it has seen. */
struct space {
    pid_t pid;
    ARRAY(struct mapping) mappings;
    struct map modules;
    size_t recent;
    bool has_gaps; /* code may have been mapped unseen, so the next miss reads /proc */
};

void space_add(struct space *space, const struct mapped *mapped, uint64_t time);

/* Adds what /proc shows and is not known yet. */
void space_read(struct space *space, uint64_t time);

/* NULL if nothing is known of the address. Valid until the space changes. */
const struct mapping *space_find(struct space *space, uint64_t address, uint64_t time);

/* Drops the mappings that were replaced before that time. */
void space_tidy(struct space *space, uint64_t time);

void space_clear(struct space *space);
