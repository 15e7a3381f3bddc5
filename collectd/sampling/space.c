#include "collectd/sampling/space.h"

#include <inttypes.h>
#include <stdio.h>

#include "support/cleanup.h"

#define FOR_EVER UINT64_MAX

static struct module *keep_module(struct space *space, const struct mapped *mapped)
{
    struct module *module = module_open(space->pid, mapped);
    if (module && map_get(&space->modules, module->key))
        module_release(module);
    else if (module)
        must_put(&space->modules, module->key, module);
    return module;
}

static bool overlaps(const struct mapping *mapping, uint64_t start, uint64_t end)
{
    return mapping->start < end && start < mapping->end;
}

static bool shows_the_same(const struct mapping *a, const struct mapping *b)
{
    return a->module == b->module && a->start - a->offset == b->start - b->offset;
}

/* Each thread's ring tells of its own mappings, so they may come in any order. One that only
 * changes the rights to a part of another does not replace it. */
void space_add(struct space *space, const struct mapped *mapped, uint64_t time)
{
    struct mapping new = {mapped->start,
                          mapped->end,
                          mapped->offset,
                          mapped->inode,
                          time,
                          FOR_EVER,
                          keep_module(space, mapped)};
    for (size_t i = 0; i < space->mappings.count; i++) {
        struct mapping *old = &space->mappings.items[i];
        if (old->until != FOR_EVER || !overlaps(old, new.start, new.end))
            continue;
        if (shows_the_same(old, &new) && old->start <= new.start &&new.end <= old->end)
            return;
        if (shows_the_same(old, &new))
            continue;
        if (old->since <= time)
            old->until = time;
        else
            new.until = old->since;
    }
    *array_push(&space->mappings) = new;
}

static bool holds(const struct mapping *mapping, uint64_t address, uint64_t time)
{
    return overlaps(mapping, address, address + 1) && mapping->since <= time &&
           time < mapping->until;
}

static const struct mapping *find(struct space *space, uint64_t address, uint64_t time)
{
    const struct mapping *all = space->mappings.items;
    if (space->recent < space->mappings.count && holds(&all[space->recent], address, time))
        return &all[space->recent];
    for (size_t i = 0; i < space->mappings.count; i++) {
        if (holds(&all[i], address, time))
            return &all[space->recent = i];
    }
    return NULL;
}

static bool is_known(struct space *space, const struct mapped *mapped)
{
    const struct mapping *known = find(space, mapped->start, FOR_EVER - 1);
    return known && known->end >= mapped->end && known->inode == mapped->inode &&
           (!mapped->inode || known->start - known->offset == mapped->start - mapped->offset);
}

void space_read(struct space *space, uint64_t time)
{
    AUTO_FREE char *path = must_format("/proc/%d/maps", space->pid);
    FILE *file = fopen(path, "re");
    if (!file)
        return;
    AUTO_FREE char *line = NULL;
    for (size_t size = 0; getline(&line, &size, file) > 0;) {
        /* start-end rwxp offset major:minor inode path */
        char *at = line;
        struct mapped mapped = {.start = strtoull(at, &at, 16)};
        mapped.end = strtoull(at + 1, &at, 16);
        if (strlen(at) < strlen(" rwxp") || at[3] != 'x')
            continue;
        mapped.offset = strtoull(at + strlen(" rwxp"), &at, 16);
        at += 1 + strcspn(at + 1, " ");
        mapped.inode = strtoull(at, &at, 10);
        at[strcspn(at, "\n")] = '\0';
        mapped.path = at + strspn(at, " ");
        if (!is_known(space, &mapped))
            space_add(space, &mapped, time);
    }
    fclose(file);
}

const struct mapping *space_find(struct space *space, uint64_t address, uint64_t time)
{
    const struct mapping *found = find(space, address, time);
    if (found || !space->has_gaps)
        return found;
    space->has_gaps = false;
    space_read(space, 0);
    return find(space, address, time);
}

void space_tidy(struct space *space, uint64_t time)
{
    size_t kept = 0;
    for (size_t i = 0; i < space->mappings.count; i++) {
        if (space->mappings.items[i].until >= time)
            space->mappings.items[kept++] = space->mappings.items[i];
    }
    space->mappings.count = kept;
}

void space_clear(struct space *space)
{
    MAP_FOREACH (slot, &space->modules)
        module_release(slot->value);
    map_clear(&space->modules);
    free(space->mappings.items);
    *space = (struct space){0};
}
