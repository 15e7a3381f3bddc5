/* A region is something with a name that takes time: an MPI call, the program, a thread, and what
 * the program's own probes enclose. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* Lives as long as the process. It enters the arena when it is first used. */
struct region {
    uint32_t id;   /* 0 until then */
    bool left_out; /* it gets no rows, and what it calls hangs beneath its caller */
    bool complained_of;
    bool is_traced;     /* a call of a trace group, for which the next three may be set */
    bool hides_calls;   /* those inside it are its library's work, and get no rows */
    bool runs_program;  /* as a parallel region does */
    uint8_t waits;      /* for a lock or the like: 0, or one of the two below */
    uintptr_t function; /* the address of an instrumented function, while that is loaded */
    const char *name, *group;
    uint32_t length; /* of the name, in a region from names.h */

    /* An instrumented function has no name here: the collector finds it from these. */
    uint32_t object;
    uintptr_t address;

    struct region *next, *next_in_bucket;
};

enum {
    REGION_WAITS = 1,   /* for all of its time */
    REGION_TRIES_FIRST, /* and then tells of its wait */
};

/* The groups of what probes enclose. Groups are compared by address. */
#pragma GCC visibility push(hidden)
extern const char region_user[];     /* may begin in one function and end in another */
extern const char region_function[]; /* is named by the collector, and may be throttled */
extern const char region_loop[];     /* ends with its function, and without complaint */
#pragma GCC visibility pop

/* With the tables' lock held: the region's id, or 0 if there is no room for it. */
uint32_t region_register(struct region *region);

/* After fork: ids are those of the parent's arena. */
void region_forget_all(void);
