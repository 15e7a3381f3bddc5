#include "agent/groups/frame/ledger.h"

#include "agent/core/memory.h"
#include "agent/core/self.h"
#include "agent/core/tally.h"
#include "agent/core/threads.h"
#include "agent/groups/io/files.h"

struct arena_tally **perfd_ledger_create(enum ledger_id id)
{
    if (tables_lock_is_own())
        return NULL;
    KEEP_ERRNO;
    size_t keys =
        id == LEDGER_HEAP ? tables.header->tables[ARENA_PATHS].capacity + 1 : 2 * FILES_IDS;
    tables_lock();
    struct arena_tally **ledger = memory_take(keys * sizeof(void *));
    tables_unlock();
    return ledger;
}

struct arena_tally **perfd_ledger_own(enum ledger_id id)
{
    struct thread *thread = thread_self;
    if (thread && !thread->ledgers[id])
        thread->ledgers[id] = perfd_ledger_create(id);
    return thread ? thread->ledgers[id] : NULL;
}

struct arena_tally *perfd_ledger_add(struct arena_tally **ledger, uint32_t key,
                                     enum tally_kind kind, uint32_t path, struct region *name)
{
    const struct arena_table *table = &tables.header->tables[ARENA_TALLIES];
    if (tables_lock_is_own() || load_relaxed(&table->count) >= table->capacity)
        return NULL;
    KEEP_ERRNO;
    tables_lock();
    if (!ledger[key]) /* a signal handler may have been quicker */
        ledger[key] = tally_add(kind, path ? &tables.paths[path] : NULL, name);
    tables_unlock();
    return ledger[key];
}

bool perfd_ledger_is_open(void)
{
    return threads_are_recorded() && self_is_owner();
}

bool perfd_traced_object(uintptr_t address, struct object *object)
{
    return object_find(address, object);
}

const uint64_t *perfd_traced_epoch(void)
{
    return &path_epoch;
}
