#include "agent/groups/tallies.h"

#include "agent/core/memory.h"
#include "agent/core/names.h"

/* Each path's tallies are a chain of ids. They go with the arena, which is new after fork. */
static struct chains {
    const struct arena_header *arena;
    uint32_t *first, *next;
} chains;

static uint32_t *take_ids(enum arena_table_id table)
{
    return memory_take(tables.header->tables[table].capacity * sizeof(uint32_t));
}

static struct arena_tally *row(uint32_t id)
{
    return tables_row(ARENA_TALLIES, id);
}

COLD static struct arena_tally *add(enum tally_kind kind, const struct arena_path *path,
                                    struct region *name)
{
    const struct arena_table *table = &tables.header->tables[ARENA_TALLIES];
    if (load_relaxed(&table->count) >= table->capacity)
        return NULL;
    KEEP_ERRNO;
    tables_lock();
    if (chains.arena != tables.header && (chains.first = take_ids(ARENA_PATHS)) &&
        (chains.next = take_ids(ARENA_TALLIES)))
        store_release(&chains.arena, tables.header);
    struct arena_tally *tally = chains.arena == tables.header ? tally_add(kind, path, name) : NULL;
    if (tally) {
        uint32_t id = (uint32_t)(tally - row(0));
        chains.next[id] = chains.first[path->id];
        chains.first[path->id] = id;
    }
    tables_unlock();
    return tally;
}

struct arena_tally *perfd_traced_tally_of(enum tally_kind kind, const struct arena_path *path,
                                          struct region *name)
{
    uint32_t name_id = name ? load_relaxed(&name->id) : 0;
    if (likely(load_acquire(&chains.arena) == tables.header) && (name_id || !name)) {
        for (uint32_t id = chains.first[path->id]; id; id = chains.next[id]) {
            if (row(id)->kind == kind && row(id)->name == name_id)
                return row(id);
        }
    }
    return add(kind, path, name);
}

struct arena_tally *perfd_traced_tally_add(enum tally_kind kind, const struct arena_path *path,
                                           struct region *name)
{
    KEEP_ERRNO;
    return tally_add(kind, path, name);
}

struct region *perfd_traced_name(const char *text, size_t length, const char *group)
{
    return names_find_or_add(text, length, group);
}

void perfd_traced_count_loss(enum loss kind)
{
    tables_count_loss(kind);
}
