/* A thread's own tallies, by a small number. They pass to the next thread, as its rows do, so each
 * tally has one writer and needs no atomics. A ledger is an array of them, with NULL for a key that
 * has none yet. */
#pragma once

#include "agent/core/object.h"
#include "agent/groups/tallies.h"

/* These give NULL if there is no room, or if the thread is in the middle of adding something. */

/* A ledger of no thread. The heap's has a key for each path and one more; that of files has two for
 * each file. */
EXPORT struct arena_tally **perfd_ledger_create(enum ledger_id id);

/* The calling thread's, made if need be. NULL too if the thread has no row. */
EXPORT struct arena_tally **perfd_ledger_own(enum ledger_id id);

/* Makes the tally for a key. `path` may be 0, and `name` NULL. */
EXPORT struct arena_tally *perfd_ledger_add(struct arena_tally **ledger, uint32_t key,
                                            enum tally_kind kind, uint32_t path,
                                            struct region *name);

/* True if the process records, even though this thread may not. */
EXPORT bool perfd_ledger_is_open(void);

/* As object_find, and the address of path_epoch. */
EXPORT bool perfd_traced_object(uintptr_t address, struct object *object);
EXPORT const uint64_t *perfd_traced_epoch(void);

ALWAYS_INLINE struct arena_tally **ledger_own(enum ledger_id id)
{
    const struct thread *thread = perfd_thread_traced;
    return likely(thread && thread->ledgers[id]) ? thread->ledgers[id] : perfd_ledger_own(id);
}
