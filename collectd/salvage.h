/* Reads a process's arena directly: after its death, or while it has no thread to send batches. */
#pragma once

#include "collectd/profile.h"

struct salvage;

/* Maps the arena and closes `fd`. NULL if it is none, or is not sealed against shrinking. */
struct salvage *salvage_create(int fd, struct error *error);
void salvage_destroy(struct salvage *salvage);

/* A table's bytes, which the process may be changing; NULL if they are not within the arena. */
const void *salvage_table(const struct salvage *salvage, enum arena_table_id table, size_t *size);

struct salvaged {
    bool said_goodbye;
    unsigned torn_rows;
};

/* Merges all of the arena into the profile. */
int salvage_read(struct salvage *salvage, struct profile *profile, binary_source *source,
                 void *context, struct salvaged *salvaged, struct error *error);

/* Unmaps the pages that were read, which count as our memory. The next read finds them again. */
void salvage_rest(struct salvage *salvage);
