#include "agent/core/names.h"

#include <string.h>

#include "agent/core/memory.h"
#include "agent/core/object.h"
#include "agent/core/quiet.h"
#include "agent/core/tables.h"
#include "agent/select/select.h"
#include "support/hash.h"

#define BUCKET_BITS 15
#define MOST_NAMES 100000
#define MOST_NAME_BYTES ((size_t)3 << 20)

struct region names_other = {.name = "(other)", .group = "other"};

/* Chains only grow, at the head, so readers need no lock. */
static struct region *named[1 << BUCKET_BITS], *functions[1 << BUCKET_BITS];
static size_t name_count, name_bytes;
static bool has_functions;

static struct region **bucket_of(struct region **buckets, uint64_t hash)
{
    return &buckets[hash_spread(hash) >> (64 - BUCKET_BITS)];
}

static struct region **name_bucket(const char *name, size_t length)
{
    return bucket_of(named, hash_bytes(HASH_START, name, length));
}

/* With the tables' lock held. Each region of a probe comes through here, once. */
static void admit(struct region **bucket, struct region *region)
{
    region->next_in_bucket = *bucket;
    store_release(bucket, region);
}

struct region *names_find(const char *name, size_t length, const char *group)
{
    struct region *region = load_acquire(name_bucket(name, length));
    while (region && (region->length != length || region->group != group ||
                      memcmp(region->name, name, length) != 0))
        region = region->next_in_bucket;
    return region;
}

static bool has_room_for(size_t length)
{
    return load_relaxed(&name_count) < MOST_NAMES &&
           load_relaxed(&name_bytes) + length <= MOST_NAME_BYTES;
}

/* With the tables' lock held. The name lies right after the region, where probes compare it. */
static struct region *add_named(const char *name, size_t length, const char *group)
{
    struct region *region = has_room_for(length) ? memory_take(sizeof *region + length + 1) : NULL;
    if (!region)
        return NULL;
    *region = (struct region){
        .name = memcpy(region + 1, name, length),
        .length = (uint32_t)length,
        .group = group,
    };
    region->left_out = select_leaves_out_name(region->name, group);
    store_relaxed(&name_count, name_count + 1);
    store_relaxed(&name_bytes, name_bytes + length);
    admit(name_bucket(name, length), region);
    return region;
}

struct region *names_find_or_add(const char *name, size_t length, const char *group)
{
    struct region *region = names_find(name, length, group);
    if (!region && has_room_for(length)) {
        QUIET;
        select_prepare();
        tables_lock();
        if (!(region = names_find(name, length, group)))
            region = add_named(name, length, group);
        tables_unlock();
    }
    return region ? region : &names_other;
}

/* With the tables' lock held. A library that is loaded again gets its regions back. */
static struct region *find_or_add_function(uint32_t object, uintptr_t address)
{
    struct region **bucket = bucket_of(functions, address + object), *region = *bucket;
    while (region && (region->object != object || region->address != address))
        region = region->next_in_bucket;
    if (region || !(region = memory_take(sizeof *region)))
        return region;
    *region =
        (struct region){.name = "", .group = region_function, .object = object, .address = address};
    has_functions = true;
    admit(bucket, region);
    return region;
}

struct region *names_function(uintptr_t function)
{
    QUIET;
    struct object object;
    bool located = object_find(function, &object);
    bool left_out = located && select_leaves_out_function(&object);
    tables_lock();
    uint32_t id = located ? object_register(&object) : 0;
    struct region *region = find_or_add_function(id, function - (id ? object.base : 0));
    if (region) {
        store_relaxed(&region->left_out, left_out);
        store_relaxed(&region->function, function);
    }
    tables_unlock();
    return region;
}

void names_forget_object(uint32_t object)
{
    for (size_t i = 0; has_functions && i < LENGTH(functions); i++) {
        for (struct region *region = functions[i]; region; region = region->next_in_bucket) {
            if (region->object == object)
                store_relaxed(&region->function, 0);
        }
    }
}

void names_forget_functions(void)
{
    if (has_functions)
        memset(functions, 0, sizeof functions);
    has_functions = false;
}
