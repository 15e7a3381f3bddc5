/* One process's totals, merged from its batches. All that a batch says is checked, so that the
 * references between the rows of a profile always hold. */
#pragma once

#include <stdbool.h>

#include "proto/arena.h"
#include "proto/perfd.pb-c.h"
#include "support/bytes.h"
#include "support/error.h"

struct binary;

struct profile_path {
    uint32_t parent, thread, region, object;
    uint64_t address, calls, ticks, min_ticks, max_ticks, bytes, opened;
    int32_t peer, tag;
    uint32_t sizes; /* an id in `sizes`, or 0 */
    struct arena_extras extras;
};

struct profile_sizes {
    uint64_t messages[ARENA_BUCKETS];
};

struct profile_peer {
    uint32_t peer, way;
    uint64_t messages, bytes, min_bytes, max_bytes;
};

struct profile_tally {
    uint32_t kind, path, name; /* as in proto/tally.h */
    uint64_t values[TALLY_VALUES];
};

struct profile_region {
    uint32_t name, group; /* offsets in `text` */
};

/* All zeros is an empty profile. The row with id N is items[N - 1]; a parent precedes its child. */
struct profile {
    struct stamp start, now;
    ARRAY(struct profile_region) regions;
    struct bytes text;
    ARRAY(struct binary *) objects;
    ARRAY(struct profile_path) paths;
    ARRAY(struct profile_sizes) sizes;
    ARRAY(struct profile_peer) peers;
    ARRAY(struct profile_tally) tallies;
    uint64_t losses[LOSS_KINDS];
    struct arena_costs costs; /* zeros if they were not measured */
};

/* Runs a statement for each of a profile's tallies of one kind. */
#define FOR_TALLIES(tally, profile, wanted)                                             \
    for (const struct profile_tally *tally = (profile)->tallies.items;                  \
         tally && tally < (profile)->tallies.items + (profile)->tallies.count; tally++) \
        if (tally->kind == (wanted))

/* Supplies the binary that a batch names. It must outlive the profile. */
typedef struct binary *binary_source(void *context, const char *path, const char *build_id);

/* On failure some of the batch's rows may have been taken, and the profile is still sound. */
int profile_merge(struct profile *profile, const Wire__Batch *batch, binary_source *source,
                  void *context, struct error *error);

struct profile profile_copy(const struct profile *profile);
void profile_clear(struct profile *profile);

/* Both are empty for region 0, which a tally may have. */
static inline const char *profile_name(const struct profile *profile, uint32_t region)
{
    return region ? profile->text.items + profile->regions.items[region - 1].name : "";
}

static inline const char *profile_group(const struct profile *profile, uint32_t region)
{
    return region ? profile->text.items + profile->regions.items[region - 1].group : "";
}

static inline struct stamp stamp_from_wire(const Wire__Stamp *stamp)
{
    return (struct stamp){stamp->ticks, stamp->monotonic_ns, stamp->wall_ns};
}
