#include "agent/groups/frame/ledger.h"

#include "agent/core/memory.h"
#include "agent/core/process.h"
#include "agent/core/tally.h"

struct ledger *perfd_ledger_own(enum ledger_id id)
{
    struct thread *thread = thread_self;
    if (thread && !thread->ledgers[id] && !tables_lock_is_own()) {
        KEEP_ERRNO;
        tables_lock();
        if (!thread->ledgers[id]) /* a signal handler may have been quicker */
            thread->ledgers[id] = memory_take(sizeof(struct ledger));
        tables_unlock();
    }
    return thread ? thread->ledgers[id] : NULL;
}

struct arena_tally *perfd_ledger_add(struct ledger *ledger, uint32_t key, enum tally_kind kind,
                                     uint32_t path, struct region *name)
{
    const struct arena_table *table = &tables.header->tables[ARENA_TALLIES];
    if (tables_lock_is_own() || load_relaxed(&table->count) >= table->capacity)
        return NULL;
    KEEP_ERRNO;
    struct arena_tally ***page = &ledger->pages[key / LEDGER_PAGE];
    tables_lock();
    if (!*page)
        *page = memory_take(LEDGER_PAGE * sizeof(void *));
    if (*page && !(*page)[key % LEDGER_PAGE])
        (*page)[key % LEDGER_PAGE] = tally_add(kind, path ? &tables.paths[path] : NULL, name);
    tables_unlock();
    return ledger_get(ledger, key);
}

bool perfd_ledger_is_open(void)
{
    return threads_are_recorded() && process_is_owner();
}

bool perfd_traced_object(uintptr_t address, struct object *object)
{
    return object_find(address, object);
}

const uint64_t *perfd_traced_epoch(void)
{
    return &path_epoch;
}
