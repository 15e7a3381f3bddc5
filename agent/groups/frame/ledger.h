/* A thread's own tallies, by a small number. They pass to the next thread, as its rows do, so each
 * tally has one writer and needs no atomics. */
#pragma once

#include "agent/core/object.h"
#include "agent/groups/tallies.h"

#define LEDGER_PAGE 256
#define LEDGER_KEYS (1024 * LEDGER_PAGE)

struct ledger {
    struct arena_tally **pages[LEDGER_KEYS / LEDGER_PAGE];
};

/* The calling thread's, made if need be. NULL if the thread has no row, or without memory. */
EXPORT struct ledger *perfd_ledger_own(enum ledger_id id);

/* Makes the tally for a key. `path` may be 0, and `name` NULL. NULL if there is no room, or if the
 * thread is in the middle of adding something else. */
EXPORT struct arena_tally *perfd_ledger_add(struct ledger *ledger, uint32_t key,
                                            enum tally_kind kind, uint32_t path,
                                            struct region *name);

/* True if the process records, even though this thread may not. */
EXPORT bool perfd_ledger_is_open(void);

/* As object_find, and the address of path_epoch. */
EXPORT bool perfd_traced_object(uintptr_t address, struct object *object);
EXPORT const uint64_t *perfd_traced_epoch(void);

ALWAYS_INLINE struct ledger *ledger_own(enum ledger_id id)
{
    const struct thread *thread = perfd_thread_traced;
    return likely(thread && thread->ledgers[id]) ? thread->ledgers[id] : perfd_ledger_own(id);
}

/* NULL if the key has none yet. */
ALWAYS_INLINE struct arena_tally *ledger_get(const struct ledger *ledger, uint32_t key)
{
    struct arena_tally **page = ledger->pages[key / LEDGER_PAGE];
    return likely(page) ? page[key % LEDGER_PAGE] : NULL;
}
