#include "agent/core/path.h"

#include "agent/core/memory.h"
#include "agent/core/names.h"
#include "agent/core/object.h"
#include "agent/core/quiet.h"
#include "agent/trace/stream.h"

#define FIRST_INDEX_SIZE 256
#define UNLOADED_CALLER 1

struct arena_path path_vacant = {.parent = UINT32_MAX};

static struct region other_region = {.name = "(other)", .group = "other"};

/* The table's last rows are kept for threads' own rows and for (other). */
static uint32_t kept_rows(void)
{
    return tables.header->tables[ARENA_PATHS].capacity / 32;
}

static bool has_room(enum arena_table_id id, uint32_t spare)
{
    const struct arena_table *table = &tables.header->tables[id];
    return load_relaxed(&table->count) + spare < table->capacity;
}

static struct arena_path **index_slot(const struct thread *thread, const struct arena_path *key)
{
    for (uint32_t at = path_hash(key->parent, key->region, key->caller);; at++) {
        struct arena_path **slot = &thread->index[at & thread->index_mask];
        if (*slot == &path_vacant || path_is(*slot, key->parent, key->region, key->caller))
            return slot;
    }
}

static bool index_resize(struct thread *thread, uint32_t size)
{
    struct arena_path **fresh = memory_take(size * sizeof(void *));
    if (!fresh)
        return false;
    for (uint32_t at = 0; at < size; at++)
        fresh[at] = &path_vacant;
    struct arena_path **old = thread->index;
    uint32_t old_size = old ? thread->index_mask + 1 : 0;
    thread->index = fresh;
    thread->index_mask = size - 1;
    for (uint32_t at = 0; at < old_size; at++) {
        if (old[at] != &path_vacant)
            *index_slot(thread, old[at]) = old[at];
    }
    return true;
}

/* With the tables' lock held. Copies what identifies a path from `like`. */
static struct arena_path *append(const struct arena_path *like, uint32_t spare)
{
    uint32_t id;
    struct arena_path *path = like->region ? tables_next(ARENA_PATHS, spare, &id) : NULL;
    if (!path)
        return NULL;
    *path = (struct arena_path){
        .id = id,
        .caller = like->caller,
        .parent = like->parent,
        .region = like->region,
        .thread = like->thread,
        .object = like->object,
        .address = like->address,
        .min_ticks = UINT64_MAX,
        .peer = ARENA_NO_PEER,
        .tag = ARENA_NO_PEER,
    };
    tables_publish(ARENA_PATHS);
    return path;
}

/* With the tables' lock held. The index stays a quarter full at most, so most finds are direct. */
static struct arena_path *find_or_append(struct thread *thread, const struct arena_path *like,
                                         uint32_t spare)
{
    struct arena_path *path = *index_slot(thread, like);
    if (path != &path_vacant)
        return path;
    uint32_t size = thread->index_mask + 1;
    if (thread->index_count >= size / 4 && !index_resize(thread, size * 2))
        return NULL;
    if ((path = append(like, spare))) {
        *index_slot(thread, like) = path;
        thread->index_count++;
    }
    return path;
}

/* Calls made inside the stand-in hang beneath its parent. */
static struct arena_path *stand_in(struct thread *thread, bool muted)
{
    struct arena_path *path = &thread->stand_in;
    path->id = path->parent = thread->current->id;
    path->thread = thread->root->thread;
    path->region = other_region.id;
    path->muted = muted;
    return path;
}

/* With the tables' lock held. */
static struct arena_path *fold(struct thread *thread, const struct arena_path *like)
{
    tables_count_loss(LOSS_FOLDED_CALLS);
    struct arena_path other = {
        .parent = like->parent,
        .thread = like->thread,
        .region = other_region.id,
    };
    struct arena_path *path = find_or_append(thread, &other, 0);
    return path ? path : stand_in(thread, false);
}

COLD struct arena_path *path_find_or_add(struct thread *thread, struct region *region,
                                         uintptr_t caller)
{
    return path_find_or_add_at(thread, region, caller, caller);
}

COLD struct arena_path *path_find_or_add_at(struct thread *thread, struct region *region,
                                            uintptr_t caller, uintptr_t site)
{
    QUIET;
    struct arena_path like = {
        .caller = caller,
        .address = site,
        .parent = thread->current->id,
        .thread = thread->root->thread,
    };
    struct object object;
    bool located = has_room(ARENA_PATHS, kept_rows()) && object_find(site, &object);

    tables_lock();
    like.region = region_register(region);
    if (located && (like.object = object_register(&object)))
        like.address -= object.base;
    struct arena_path *path = find_or_append(thread, &like, kept_rows());
    if (!path)
        path = fold(thread, &like);
    tables_unlock();
    return path;
}

/* Probes leave a sixteenth of the names to MPI calls. */
static bool has_room_for_name(const struct region *region)
{
    const struct arena_table *all = tables.header->tables;
    return load_relaxed(&region->id) || region == &names_other ||
           (has_room(ARENA_REGIONS, all[ARENA_REGIONS].capacity / 16) &&
            has_room(ARENA_TEXT, all[ARENA_TEXT].capacity / 16 + region->length));
}

COLD struct arena_path *path_add_for_probe(struct thread *thread, struct region *region,
                                           uintptr_t site)
{
    uint32_t spare = kept_rows() * (region == &names_other ? 2 : 3);
    if (!has_room(ARENA_PATHS, spare) || !has_room_for_name(region))
        return NULL;
    QUIET;
    struct arena_path like = {.parent = thread->current->id, .thread = thread->root->thread};
    struct object object;
    bool located = region->group != region_function && object_find(site, &object);

    tables_lock();
    like.region = region_register(region);
    if (region->group == region_function) {
        like.object = region->object;
        like.address = region->address + 1;
    } else if (located && region != &names_other && (like.object = object_register(&object))) {
        like.address = site - object.base;
    }
    struct arena_path *path = find_or_append(thread, &like, spare);
    tables_unlock();
    return path;
}

struct arena_path *path_muted(struct thread *thread)
{
    return stand_in(thread, true);
}

COLD struct arena_path *path_twin(struct thread *thread, const struct arena_path *path)
{
    struct arena_path *twin = *index_slot(thread, path);
    if (twin != &path_vacant)
        return twin;
    KEEP_ERRNO;
    tables_lock();
    twin = find_or_append(thread, path, kept_rows());
    if (!twin)
        twin = fold(thread, path);
    tables_unlock();
    return twin;
}

bool path_start_index(struct thread *thread)
{
    return index_resize(thread, FIRST_INDEX_SIZE);
}

bool path_add_root(struct thread *thread, struct region *region, uint32_t number)
{
    thread->root =
        append(&(struct arena_path){.region = region_register(region), .thread = number}, 0);
    region_register(&other_region); /* while there is room */
    return thread->root;
}

static void close_now(struct thread *thread, struct arena_path *path)
{
    uint64_t now = clock_ticks();
    path_count_call(path, now - path->opened);
    watch_path(thread, WATCH_CLOSE, path);
    stream_path(thread, POOL_LEAVE, path, now);
}

void path_end_thread(struct thread *thread)
{
    close_now(thread, thread->root);
    for (uint32_t at = 0; thread->rows && at <= thread->index_mask; at++) {
        if (thread->index[at] != &path_vacant)
            thread->index[at]->inherited_ticks = thread->index[at]->ticks;
    }
}

void path_unwind(struct thread *thread, const struct arena_path *until)
{
    while (thread->current != until && thread->current->parent) {
        struct arena_path *path = thread->current;
        close_now(thread, path);
        thread->current = &tables.paths[path->parent];
    }
}

uint64_t path_ticks_so_far(const struct thread *thread, uint32_t region)
{
    uint64_t ticks = 0;
    for (uint32_t at = 0; region && at <= thread->index_mask; at++) {
        const struct arena_path *path = thread->index[at];
        if (path->region == region)
            ticks += path->ticks - path->inherited_ticks +
                     (path->opened ? clock_ticks_since(path->opened) : 0);
    }
    return ticks;
}

void path_forget_object(uint32_t object)
{
    for (uint32_t id = 1; id < tables.header->tables[ARENA_PATHS].count; id++) {
        if (tables.paths[id].object == object && tables.paths[id].caller)
            store_relaxed(&tables.paths[id].caller, UNLOADED_CALLER);
    }
    path_forget_answers();
}

COLD uint32_t path_add_sizes(struct arena_path *path)
{
    uint32_t id = 0;
    tables_lock();
    if (tables_next(ARENA_SIZES, 0, &id))
        tables_publish(ARENA_SIZES);
    else
        tables_count_loss(LOSS_SIZE_MESSAGES);
    tables_unlock();
    store_relaxed(&path->sizes, id);
    return id;
}
