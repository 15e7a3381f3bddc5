#include "sql/find/shortlist.h"

#include <sys/param.h>

#include "sql/find/stamp.h"
#include "support/cleanup.h"

#define KIND "latest"
#define KEPT 1024 /* by bound, and as many by their last change */

/* The set, the contenders and their names follow. The set is a hash table with 0 in free slots. */
struct header {
    struct shortlist_facts facts;
    size_t set_size, contenders;
};

void shortlist_add(struct shortlist *list, const char *name, struct contender contender)
{
    contender.name = bytes_add_text(&list->names, name);
    *array_push(&list->contenders) = contender;
}

const char *shortlist_name(const struct shortlist *list, const struct contender *contender)
{
    return list->names.items + contender->name;
}

bool shortlist_find(const struct shortlist *list, const char *name)
{
    return map_get(&list->by_name, hash_text(HASH_START, name)) != NULL;
}

uint64_t shortlist_key(const struct dirent *entry)
{
    return stamp_mix(hash_text(HASH_START, entry->d_name), entry->d_ino) | 1;
}

static size_t slot_of(const uint64_t *set, size_t size, uint64_t key)
{
    size_t at = (size_t)((key >> 32) * size >> 32);
    while (set[at] && set[at] != key)
        at = at + 1 < size ? at + 1 : 0;
    return at;
}

bool shortlist_has_seen(const struct shortlist *list, uint64_t key)
{
    return list->set_size > 0 && list->set[slot_of(list->set, list->set_size, key)];
}

void shortlist_take_seen(struct shortlist *list, const struct shortlist *from)
{
    list->set = from->set;
    list->set_size = from->set_size;
    list->facts.jobs = from->facts.jobs;
}

bool shortlist_load(struct shortlist *list, const char *store)
{
    size_t size;
    const struct header *header = list->file = index_file_load(store, KIND, &size);
    if (!header)
        return false;
    list->facts = header->facts;
    list->set = (const uint64_t *)(header + 1);
    list->set_size = header->set_size;
    const struct contender *contenders = (const void *)(list->set + list->set_size);
    const char *names = (const char *)(contenders + header->contenders);
    for (size_t i = 0; i < header->contenders; i++) {
        const char *name = names + contenders[i].name;
        shortlist_add(list, name, contenders[i]);
        must_put(&list->by_name, hash_text(HASH_START, name), list);
    }
    return list->is_loaded = true;
}

static int compare_changes(const void *left, const void *right)
{
    const struct contender *a = left, *b = right;
    return (a->changed < b->changed) - (a->changed > b->changed);
}

static int compare_bounds(const void *left, const void *right, void *context)
{
    const struct contender *a = left, *b = right;
    if (a->bound != b->bound)
        return a->bound > b->bound ? -1 : 1;
    int order = compare_changes(a, b);
    return order ? order : strverscmp(shortlist_name(context, b), shortlist_name(context, a));
}

void shortlist_sort(struct shortlist *list)
{
    if (list->contenders.count > 1)
        qsort_r(list->contenders.items, list->contenders.count, sizeof(struct contender),
                compare_bounds, list);
}

static void keep_few(struct shortlist *few, struct shortlist *list)
{
    struct contender *all = list->contenders.items;
    size_t count = list->contenders.count;
    shortlist_sort(list);
    if (count > KEPT)
        qsort(all + KEPT, count - KEPT, sizeof *all, compare_changes);
    few->facts = list->facts;
    for (size_t i = 0; i < count; i++) {
        if (i < (size_t)2 * KEPT)
            shortlist_add(few, shortlist_name(list, &all[i]), all[i]);
        else
            few->facts.horizon = MAX(few->facts.horizon, all[i].bound);
    }
}

static void add_new_set(struct bytes *bytes, const struct shortlist *list, size_t size)
{
    uint64_t *set = (uint64_t *)(void *)(bytes->items + bytes->count);
    for (size_t i = 0; i < list->seen.count; i++)
        set[slot_of(set, size, list->seen.items[i])] = list->seen.items[i];
    bytes->count += size * sizeof *set;
}

void shortlist_save(struct shortlist *list, const char *store)
{
    CLEANUP(shortlist_clear) struct shortlist few = {0};
    keep_few(&few, list);
    size_t seen = list->seen.count, contenders = few.contenders.count * sizeof(struct contender);
    struct header header = {few.facts, seen ? seen + seen / 2 + 1 : list->set_size,
                            few.contenders.count};
    if (seen)
        header.facts.jobs = seen;

    size_t set = header.set_size * sizeof *list->set;
    size_t size = sizeof header + set + contenders + few.names.count;
    struct bytes bytes = {.items = must_calloc(size, 1), .capacity = size};
    bytes_add(&bytes, &header, sizeof header);
    if (seen)
        add_new_set(&bytes, list, header.set_size);
    else
        bytes_add(&bytes, list->set, set);
    bytes_add(&bytes, few.contenders.items, contenders);
    bytes_add(&bytes, few.names.items, few.names.count);
    index_file_save(store, KIND, &bytes);
    free(bytes.items);
}

void shortlist_clear(struct shortlist *list)
{
    free(list->contenders.items);
    free(list->names.items);
    free(list->seen.items);
    free(list->file);
    map_clear(&list->by_name);
    *list = (struct shortlist){0};
}
