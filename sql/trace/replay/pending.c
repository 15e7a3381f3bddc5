#include "sql/trace/replay/pending.h"

#include <stdlib.h>

#include "support/alloc.h"

/* The entry follows it. */
struct pending_link {
    uint64_t key;
    struct pending_link *older, *newer;
};

void pending_remove(struct pending *pending, void *entry)
{
    struct pending_link *link = (struct pending_link *)entry - 1;
    map_remove(&pending->places, link->key);
    *(link->older ? &link->older->newer : &pending->oldest) = link->newer;
    *(link->newer ? &link->newer->older : &pending->newest) = link->older;
    link->older = pending->spare;
    pending->spare = link;
}

static void forget_oldest(struct pending *pending)
{
    if (pending->forget)
        pending->forget(pending->oldest + 1, pending->context);
    pending_remove(pending, pending->oldest + 1);
}

void *pending_find(const struct pending *pending, uint64_t key)
{
    struct pending_link *link = map_get(&pending->places, key);
    return link ? link + 1 : NULL;
}

void *pending_get(struct pending *pending, uint64_t key)
{
    void *entry = pending_find(pending, key);
    if (entry)
        return entry;
    if (pending->places.count >= pending->most) {
        forget_oldest(pending);
        pending->forgotten++;
    }
    struct pending_link *link = pending->spare;
    if (link)
        pending->spare = link->older;
    else
        link = must_calloc(1, sizeof *link + pending->size);
    *link = (struct pending_link){key, pending->newest, NULL};
    *(link->older ? &link->older->newer : &pending->oldest) = link;
    pending->newest = must_put(&pending->places, key, link);
    return memset(link + 1, 0, pending->size);
}

void pending_clear(struct pending *pending)
{
    while (pending->oldest)
        forget_oldest(pending);
    for (struct pending_link *link; (link = pending->spare); free(link))
        pending->spare = link->older;
    map_clear(&pending->places);
    pending->forgotten = 0;
}
