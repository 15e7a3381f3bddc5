#include "agent/core/tally.h"

#include "agent/core/tables.h"

struct arena_tally *tally_add(enum tally_kind kind, const struct arena_path *path,
                              struct region *name)
{
    uint32_t id;
    struct arena_tally *tally = tables_next(ARENA_TALLIES, 0, &id);
    if (!tally || (name && !(tally->name = region_register(name))))
        return NULL;
    tally->kind = kind;
    tally->path = path ? path->id : 0;
    tables_publish(ARENA_TALLIES);
    return tally;
}
