#include "collectd/profile.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#define ALL_EQUAL(first, ...) \
    all_equal(first, (const size_t[]){__VA_ARGS__}, LENGTH(((const size_t[]){__VA_ARGS__})))

static bool all_equal(size_t first, const size_t *others, size_t count)
{
    while (count > 0 && others[count - 1] == first)
        count--;
    return count == 0;
}

/* Rows come in order the first time, so an id is that of a known row or of the next one. */
static bool is_known_or_next(uint64_t id, size_t count, enum arena_table_id table)
{
    return id >= 1 && (id <= count || (id == count + 1 && id < arena_row_limit(table)));
}

static bool are_short(char *const *names, size_t count)
{
    while (count > 0 && strlen(names[count - 1]) < ARENA_NAME_LIMIT)
        count--;
    return count == 0;
}

static bool merge_regions(struct profile *profile, const Wire__Regions *regions)
{
    if (regions->n_name != regions->n_group)
        return false;
    for (size_t i = 0; i < regions->n_name; i++) {
        uint64_t id = regions->first_id + i;
        if (!is_known_or_next(id, profile->regions.count, ARENA_REGIONS))
            return false;
        if (id <= profile->regions.count)
            continue;
        if (profile->text.count > arena_row_limit(ARENA_TEXT))
            return false;
        struct profile_region *region = array_push(&profile->regions);
        region->name = (uint32_t)bytes_add_text(&profile->text, regions->name[i]);
        region->group = (uint32_t)bytes_add_text(&profile->text, regions->group[i]);
    }
    return true;
}

static bool merge_objects(struct profile *profile, const Wire__Objects *objects,
                          binary_source *source, void *context)
{
    if (!ALL_EQUAL(objects->n_path, objects->n_build_id, objects->n_attached))
        return false;
    for (size_t i = 0; i < objects->n_path; i++) {
        uint64_t id = objects->first_id + i;
        if (!is_known_or_next(id, profile->objects.count, ARENA_OBJECTS) ||
            strlen(objects->path[i]) >= PATH_MAX || strlen(objects->build_id[i]) > NAME_MAX)
            return false;
        if (id > profile->objects.count)
            *array_push(&profile->objects) =
                source(context, objects->path[i], objects->build_id[i]);
    }
    return true;
}

static bool merge_paths(struct profile *profile, const Wire__Paths *paths)
{
    if (!ALL_EQUAL(paths->n_id, paths->n_parent, paths->n_thread, paths->n_region, paths->n_object,
                   paths->n_address, paths->n_calls, paths->n_ticks, paths->n_min_ticks,
                   paths->n_max_ticks, paths->n_bytes, paths->n_opened, paths->n_peer,
                   paths->n_tag))
        return false;
    for (size_t i = 0; i < paths->n_id; i++) {
        uint32_t id = paths->id[i];
        if (!is_known_or_next(id, profile->paths.count, ARENA_PATHS) || paths->parent[i] >= id ||
            paths->region[i] == 0 || paths->region[i] > profile->regions.count ||
            paths->object[i] > profile->objects.count)
            return false;
        struct profile_path *path =
            id > profile->paths.count ? array_push(&profile->paths) : &profile->paths.items[id - 1];
        *path = (struct profile_path){
            .parent = paths->parent[i],
            .thread = paths->thread[i],
            .region = paths->region[i],
            .object = paths->object[i],
            .address = paths->address[i],
            .calls = paths->calls[i],
            .ticks = paths->ticks[i],
            .min_ticks = paths->min_ticks[i],
            .max_ticks = paths->max_ticks[i],
            .bytes = paths->bytes[i],
            .opened = paths->opened[i],
            .peer = paths->peer[i],
            .tag = paths->tag[i],
            .sizes = path->sizes,
        };
    }
    return true;
}

/* They come with their paths, whose merging has cleared the old ones. */
static bool merge_extras(struct profile *profile, const Wire__Extras *columns)
{
#define COUNT_OF(field) columns->n_##field,
    if (!ALL_EQUAL(columns->n_path, ARENA_EXTRAS(COUNT_OF)))
        return false;
    for (size_t i = 0; i < columns->n_path; i++) {
        if (columns->path[i] == 0 || columns->path[i] > profile->paths.count)
            return false;
#define VALUE_OF(field) .field = columns->field[i],
        profile->paths.items[columns->path[i] - 1].extras =
            (struct arena_extras){ARENA_EXTRAS(VALUE_OF)};
    }
    return true;
}

static bool merge_sizes(struct profile *profile, const Wire__Sizes *sizes)
{
    if (!ALL_EQUAL(sizes->n_path, sizes->n_bucket, sizes->n_messages))
        return false;
    for (size_t i = 0; i < sizes->n_path; i++) {
        if (sizes->path[i] == 0 || sizes->path[i] > profile->paths.count ||
            sizes->bucket[i] >= ARENA_BUCKETS)
            return false;
        struct profile_path *path = &profile->paths.items[sizes->path[i] - 1];
        if (!path->sizes) {
            if (profile->sizes.count >= arena_row_limit(ARENA_SIZES))
                return false;
            *array_push(&profile->sizes) = (struct profile_sizes){0};
            path->sizes = (uint32_t)profile->sizes.count;
        }
        profile->sizes.items[path->sizes - 1].messages[sizes->bucket[i]] = sizes->messages[i];
    }
    return true;
}

static bool merge_peers(struct profile *profile, const Wire__Peers *peers)
{
    if (!ALL_EQUAL(peers->n_id, peers->n_peer, peers->n_way, peers->n_messages, peers->n_bytes,
                   peers->n_min_bytes, peers->n_max_bytes))
        return false;
    for (size_t i = 0; i < peers->n_id; i++) {
        uint32_t id = peers->id[i];
        if (!is_known_or_next(id, profile->peers.count, ARENA_PEERS))
            return false;
        struct profile_peer *peer =
            id > profile->peers.count ? array_push(&profile->peers) : &profile->peers.items[id - 1];
        *peer = (struct profile_peer){
            .peer = peers->peer[i],
            .way = peers->way[i],
            .messages = peers->messages[i],
            .bytes = peers->bytes[i],
            .min_bytes = peers->min_bytes[i],
            .max_bytes = peers->max_bytes[i],
        };
    }
    return true;
}

static bool merge_tallies(struct profile *profile, const Wire__Tallies *tallies)
{
    if (!ALL_EQUAL(tallies->n_id, tallies->n_kind, tallies->n_path, tallies->n_name) ||
        tallies->n_values != tallies->n_id * TALLY_VALUES)
        return false;
    for (size_t i = 0; i < tallies->n_id; i++) {
        uint32_t id = tallies->id[i];
        if (!is_known_or_next(id, profile->tallies.count, ARENA_TALLIES) ||
            tallies->path[i] > profile->paths.count || tallies->name[i] > profile->regions.count)
            return false;
        struct profile_tally *tally = id > profile->tallies.count ? array_push(&profile->tallies)
                                                                  : &profile->tallies.items[id - 1];
        *tally = (struct profile_tally){
            .kind = tallies->kind[i], .path = tallies->path[i], .name = tallies->name[i]};
        memcpy(tally->values, tallies->values + i * TALLY_VALUES, sizeof tally->values);
    }
    return true;
}

static int refuse(const char *row, size_t count, enum arena_table_id table, struct error *error)
{
    if (count + 1 >= arena_row_limit(table))
        return error_set(error, "a batch has one %s more than a process can have", row);
    return error_set(error, "a batch has a bad %s", row);
}

int profile_merge(struct profile *profile, const Wire__Batch *batch, binary_source *source,
                  void *context, struct error *error)
{
    if (!batch->now)
        return error_set(error, "a batch has no time");
    const Wire__Regions *regions = batch->regions;
    if (regions &&
        !(are_short(regions->name, regions->n_name) && are_short(regions->group, regions->n_group)))
        return error_set(error, "a batch has a name of more than %d bytes", ARENA_NAME_LIMIT - 1);
    if (regions && !merge_regions(profile, regions))
        return refuse("region", profile->regions.count, ARENA_REGIONS, error);
    if (batch->objects && !merge_objects(profile, batch->objects, source, context))
        return refuse("object", profile->objects.count, ARENA_OBJECTS, error);
    if ((batch->paths && !merge_paths(profile, batch->paths)) ||
        (batch->extras && !merge_extras(profile, batch->extras)))
        return refuse("path", profile->paths.count, ARENA_PATHS, error);
    if (batch->sizes && !merge_sizes(profile, batch->sizes))
        return refuse("message size", profile->sizes.count, ARENA_SIZES, error);
    if (batch->peers && !merge_peers(profile, batch->peers))
        return refuse("peer", profile->peers.count, ARENA_PEERS, error);
    if (batch->tallies && !merge_tallies(profile, batch->tallies))
        return refuse("tally", profile->tallies.count, ARENA_TALLIES, error);
    for (size_t kind = 0; kind < MIN(batch->n_losses, LOSS_KINDS); kind++)
        profile->losses[kind] = batch->losses[kind];
    if (batch->costs)
        profile->costs =
            (struct arena_costs){batch->costs->timed, batch->costs->untimed, batch->costs->inner};
    profile->now = stamp_from_wire(batch->now);
    return 0;
}

#define OWN_ITEMS(array)                                                                  \
    ((array)->items =                                                                     \
         must_copy((array)->items, (array)->count * sizeof(__typeof__(*(array)->items))), \
     (array)->capacity = (array)->count)

struct profile profile_copy(const struct profile *profile)
{
    struct profile copy = *profile;
    OWN_ITEMS(&copy.regions);
    OWN_ITEMS(&copy.text);
    OWN_ITEMS(&copy.objects);
    OWN_ITEMS(&copy.paths);
    OWN_ITEMS(&copy.sizes);
    OWN_ITEMS(&copy.peers);
    OWN_ITEMS(&copy.tallies);
    return copy;
}

void profile_clear(struct profile *profile)
{
    free(profile->regions.items);
    free(profile->text.items);
    free(profile->objects.items);
    free(profile->paths.items);
    free(profile->sizes.items);
    free(profile->peers.items);
    free(profile->tallies.items);
    *profile = (struct profile){0};
}
