/* A thread's notes of which region an address stood for: the address of a name, or of a probe in
 * an instrumented function. A note can be out of date, so its reader checks the region. */
#pragma once

#include "agent/core/region.h"
#include "support/hash.h"
#include "support/macros.h"

struct note {
    uintptr_t address; /* 0 in a free slot */
    struct region *region;
    union {
        uintptr_t reach;     /* from a function's stack pointer up to its caller's */
        const char *literal; /* the name's address again if the name cannot change, else NULL */
    };
};

struct memo {
    struct note *notes;
    uint32_t mask, count;
};

/* With the tables' lock held. False without memory. */
bool memo_start(struct memo *memo);

/* The address's note, with a NULL region if it is new. Earlier notes may move, or be dropped. */
struct note *memo_add(struct memo *memo, uintptr_t address);

/* The address's note, or else the free slot where it would go, whose region is NULL. */
ALWAYS_INLINE struct note *memo_find(const struct memo *memo, uintptr_t address)
{
    for (uint32_t at = (uint32_t)(hash_spread(address) >> 32);; at++) {
        struct note *note = &memo->notes[at & memo->mask];
        if (likely(note->address == address) || !note->address)
            return note;
    }
}
