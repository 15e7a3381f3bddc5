/* A region is something with a name that takes time: an MPI call, the program, a thread. */
#pragma once

#include <stdint.h>

/* Lives as long as the process. It enters the arena when it is first used. */
struct region {
    uint32_t id; /* 0 until then */
    const char *name, *group;
    struct region *next;
};

/* With the tables' lock held: the region's id, or 0 if there is no room for it. */
uint32_t region_register(struct region *region);

/* After fork: ids are those of the parent's arena. */
void region_forget_all(void);
