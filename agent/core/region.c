#include "agent/core/region.h"

#include "agent/core/tables.h"

const char region_user[] = "user", region_function[] = "function", region_loop[] = "loop";

static struct region *registered;

uint32_t region_register(struct region *region)
{
    if (region->id)
        return region->id;
    uint32_t id;
    struct arena_region *row = tables_next(ARENA_REGIONS, 0, &id);
    if (!row || !(row->name = tables_add_text(region->name)) ||
        !(row->group = tables_add_text(region->group)))
        return 0;
    tables_publish(ARENA_REGIONS);
    region->next = registered;
    registered = region;
    store_release(&region->id, id);
    return id;
}

void region_forget_all(void)
{
    for (; registered; registered = registered->next)
        registered->id = 0;
}
