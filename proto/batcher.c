#include "proto/batcher.h"

#include <limits.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/param.h>

#include "proto/arena.h"
#include "proto/frame.h"

/* With these bounds the largest batch is under a third of FRAME_LIMIT. */
#define ROWS 256
#define SIZE_ROWS 2048
#define REGION_ROWS 128
#define OBJECT_ROWS FRAME_FDS
#define SHORT_TEXT 136 /* a group's name, or a build id */
#define TEXT_ROOM \
    (REGION_ROWS * (ARENA_NAME_LIMIT + SHORT_TEXT) + OBJECT_ROWS * (PATH_MAX + SHORT_TEXT))

#define READ_TRIES 64
#define NEVER_SENT 0
#define CHANGING_TABLES (ARENA_PEERS + 1) /* the first few: their rows have a sequence */

struct batcher {
    size_t mapped;
    const struct arena_header *header;
    struct arena_table tables[ARENA_TABLES]; /* checked copies; counts are those of this batch */
    uint32_t next[ARENA_TABLES];             /* the row at which each table goes on */
    uint32_t *sent[CHANGING_TABLES];         /* each row's version when it was last returned */
    unsigned torn;
    bool between_passes;

    Wire__Batch batch;
    Wire__Stamp now;
    Wire__Regions regions;
    Wire__Objects objects;
    Wire__Paths paths;
    Wire__Extras extras;
    Wire__Costs costs;
    Wire__Sizes sizes;
    Wire__Peers peers;
    Wire__Tallies tallies;
    uint64_t losses[LOSS_KINDS];

    char *region_texts[2][REGION_ROWS], *object_texts[2][OBJECT_ROWS];
    protobuf_c_boolean attached[OBJECT_ROWS];
    uint32_t way[ROWS];
    uint32_t path_words[5][ROWS], size_words[2][SIZE_ROWS], peer_words[2][ROWS];
    int32_t path_signed[2][ROWS];
    uint64_t path_longs[7][ROWS], size_longs[SIZE_ROWS], peer_longs[4][ROWS];
    uint32_t extra_paths[ROWS], tally_words[4][ROWS];
    uint64_t tally_values[ROWS * TALLY_VALUES];
    uint64_t extra_longs[sizeof(struct arena_extras) / sizeof(uint64_t)][ROWS];
    size_t text_used;
    char text[TEXT_ROOM];
};

#define PUSH(table, column, value) ((table)->column[(table)->n_##column++] = (value))

static int check_layout(const struct arena_header *header, size_t size,
                        struct arena_table tables[ARENA_TABLES], struct error *error)
{
    if (size < ARENA_MIN_SIZE || size > ARENA_MAX_SIZE || header->magic != ARENA_MAGIC)
        return error_set(error, "it is not an arena");
    if (header->version != ARENA_VERSION)
        return error_set(error, "the arena has version %u, not %u", header->version, ARENA_VERSION);
    memcpy(tables, header->tables, sizeof header->tables);
    for (int id = 0; id < ARENA_TABLES; id++) {
        if (tables[id].offset % 128 || tables[id].offset > size ||
            tables[id].capacity > arena_row_limit(id) ||
            tables[id].capacity * arena_row_sizes[id] > size - tables[id].offset)
            return error_set(error, "table %d does not fit in the arena", id);
    }
    return 0;
}

struct batcher *batcher_create(const void *arena, size_t size, struct error *error)
{
    struct arena_table tables[ARENA_TABLES] = {0};
    if (check_layout(arena, size, tables, error) < 0)
        return NULL;

    size_t versions = 0;
    for (int id = 0; id < CHANGING_TABLES; id++)
        versions += tables[id].capacity;
    size_t mapped = sizeof(struct batcher) + versions * sizeof(uint32_t);
    struct batcher *batcher =
        mmap(NULL, mapped, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (batcher == MAP_FAILED) {
        error_errno(error, "no memory for batches");
        return NULL;
    }
    madvise(batcher, mapped, MADV_NOHUGEPAGE); /* most of it is never touched */
    batcher->mapped = mapped;
    batcher->header = arena;
    memcpy(batcher->tables, tables, sizeof tables);
    for (int id = 0; id < CHANGING_TABLES; id++)
        batcher->sent[id] =
            id ? batcher->sent[id - 1] + tables[id - 1].capacity : (uint32_t *)(batcher + 1);
    for (int id = 0; id < ARENA_TABLES; id++)
        batcher->tables[id].count = 0;
    batcher_rewind(batcher);
    return batcher;
}

void batcher_destroy(struct batcher *batcher)
{
    if (batcher)
        munmap(batcher, batcher->mapped);
}

void batcher_rewind(struct batcher *batcher)
{
    for (int id = 0; id < CHANGING_TABLES; id++)
        memset(batcher->sent[id], NEVER_SENT, batcher->tables[id].count * sizeof(uint32_t));
    batcher->next[ARENA_REGIONS] = batcher->next[ARENA_OBJECTS] = 1;
    batcher->between_passes = true;
}

unsigned batcher_torn_rows(const struct batcher *batcher)
{
    return batcher->torn;
}

bool batcher_ended(const struct batcher *batcher)
{
    return load_acquire(&batcher->header->end.ticks) != 0;
}

static void empty_columns(struct batcher *b)
{
    b->regions = (Wire__Regions)WIRE__REGIONS__INIT;
    b->regions.name = b->region_texts[0];
    b->regions.group = b->region_texts[1];

    b->objects = (Wire__Objects)WIRE__OBJECTS__INIT;
    b->objects.path = b->object_texts[0];
    b->objects.build_id = b->object_texts[1];
    b->objects.attached = b->attached;

    b->paths = (Wire__Paths)WIRE__PATHS__INIT;
    b->paths.id = b->path_words[0];
    b->paths.parent = b->path_words[1];
    b->paths.thread = b->path_words[2];
    b->paths.region = b->path_words[3];
    b->paths.object = b->path_words[4];
    b->paths.address = b->path_longs[0];
    b->paths.calls = b->path_longs[1];
    b->paths.ticks = b->path_longs[2];
    b->paths.min_ticks = b->path_longs[3];
    b->paths.max_ticks = b->path_longs[4];
    b->paths.bytes = b->path_longs[5];
    b->paths.opened = b->path_longs[6];
    b->paths.peer = b->path_signed[0];
    b->paths.tag = b->path_signed[1];

    b->extras = (Wire__Extras)WIRE__EXTRAS__INIT;
    b->extras.path = b->extra_paths;
#define PLACE(field) \
    b->extras.field = b->extra_longs[offsetof(struct arena_extras, field) / sizeof(uint64_t)];
    ARENA_EXTRAS(PLACE)

    b->sizes = (Wire__Sizes)WIRE__SIZES__INIT;
    b->sizes.path = b->size_words[0];
    b->sizes.bucket = b->size_words[1];
    b->sizes.messages = b->size_longs;

    b->peers = (Wire__Peers)WIRE__PEERS__INIT;
    b->peers.id = b->peer_words[0];
    b->peers.peer = b->peer_words[1];
    b->peers.way = b->way;
    b->peers.messages = b->peer_longs[0];
    b->peers.bytes = b->peer_longs[1];
    b->peers.min_bytes = b->peer_longs[2];
    b->peers.max_bytes = b->peer_longs[3];

    b->tallies = (Wire__Tallies)WIRE__TALLIES__INIT;
    b->tallies.id = b->tally_words[0];
    b->tallies.kind = b->tally_words[1];
    b->tallies.path = b->tally_words[2];
    b->tallies.name = b->tally_words[3];
    b->tallies.values = b->tally_values;

    b->text_used = 0;
}

/* A row refers only to tables after its own, so counts taken in this order cover its references. */
static void load_counts(struct batcher *batcher)
{
    for (int id = 0; id < ARENA_TABLES; id++) {
        uint32_t count = load_acquire(&batcher->header->tables[id].count);
        batcher->tables[id].count = MIN(count, batcher->tables[id].capacity);
    }
}

static const void *row(const struct batcher *batcher, enum arena_table_id table, uint32_t id)
{
    return (const char *)batcher->header + batcher->tables[table].offset +
           id * arena_row_sizes[table];
}

static bool has_more(const struct batcher *batcher, enum arena_table_id table)
{
    return batcher->next[table] < batcher->tables[table].count;
}

static char *copy_text(struct batcher *batcher, uint32_t id, size_t limit)
{
    char *copy = batcher->text + batcher->text_used;
    uint32_t count = batcher->tables[ARENA_TEXT].count;
    size_t length = 0;
    if (id < count) {
        length = strnlen(row(batcher, ARENA_TEXT, id), MIN(limit - 1, count - id));
        memcpy(copy, row(batcher, ARENA_TEXT, id), length);
    }
    copy[length] = '\0';
    batcher->text_used += length + 1;
    return copy;
}

static void add_names(struct batcher *batcher)
{
    Wire__Regions *regions = &batcher->regions;
    regions->first_id = batcher->next[ARENA_REGIONS];
    while (has_more(batcher, ARENA_REGIONS) && regions->n_name < REGION_ROWS) {
        const struct arena_region *region =
            row(batcher, ARENA_REGIONS, batcher->next[ARENA_REGIONS]++);
        PUSH(regions, name, copy_text(batcher, load_relaxed(&region->name), ARENA_NAME_LIMIT));
        PUSH(regions, group, copy_text(batcher, load_relaxed(&region->group), SHORT_TEXT));
    }

    Wire__Objects *objects = &batcher->objects;
    objects->first_id = batcher->next[ARENA_OBJECTS];
    while (has_more(batcher, ARENA_OBJECTS) && objects->n_path < OBJECT_ROWS) {
        const struct arena_object *object =
            row(batcher, ARENA_OBJECTS, batcher->next[ARENA_OBJECTS]++);
        PUSH(objects, path, copy_text(batcher, load_relaxed(&object->path), PATH_MAX));
        PUSH(objects, build_id, copy_text(batcher, load_relaxed(&object->build_id), SHORT_TEXT));
        PUSH(objects, attached, false);
    }
}

typedef uint64_t __attribute__((may_alias)) word;

/* Only these read a row while its owner may write it. A copy counts if the row's sequence has stood
 * still. ThreadSanitizer does not follow the fences that make that sound. */
#define RACES_BY_DESIGN __attribute__((no_sanitize("thread")))

RACES_BY_DESIGN static uint32_t read_sequence(const uint32_t *live)
{
    return load_acquire(live);
}

RACES_BY_DESIGN static uint64_t read_word(const word *live)
{
    return load_relaxed(live);
}

static void copy_words(void *to, const void *from, size_t size)
{
    for (size_t i = 0; i < size / sizeof(word); i++)
        ((word *)to)[i] = read_word((const word *)from + i);
}

static bool unchanged_since(const uint32_t *sequence, uint32_t before)
{
    __atomic_thread_fence(__ATOMIC_ACQUIRE);
    return before % 2 == 0 && read_sequence(sequence) == before;
}

/* Entering a call does not move the sequence, so the version has that in its spare bit. */
static uint32_t version_of(uint32_t sequence, bool open)
{
    return (sequence | open) + 2;
}

/* False if the copy may be of a row in mid-update; each figure is then right on its own. */
static bool read_path(const struct batcher *batcher, const struct arena_path *live,
                      struct arena_path *path, struct arena_sizes *sizes)
{
    for (int try = 0; try < READ_TRIES; try++) {
        uint32_t before = read_sequence(&live->sequence);
        copy_words(path, live, sizeof *path);
        if (path->sizes >= batcher->tables[ARENA_SIZES].capacity)
            path->sizes = 0;
        if (path->sizes)
            copy_words(sizes, row(batcher, ARENA_SIZES, path->sizes), sizeof *sizes);
        if (unchanged_since(&live->sequence, before))
            return true;
    }
    return false;
}

static void add_extras(Wire__Extras *columns, uint32_t id, const struct arena_extras *extras)
{
    if (memcmp(extras, &(struct arena_extras){0}, sizeof *extras) == 0)
        return;
    PUSH(columns, path, id);
#define PUSH_EXTRA(field) PUSH(columns, field, extras->field);
    ARENA_EXTRAS(PUSH_EXTRA)
}

static void add_path(struct batcher *batcher, uint32_t id)
{
    const struct arena_path *live = row(batcher, ARENA_PATHS, id);
    uint32_t sequence = read_sequence(&live->sequence);
    if (sequence % 2 == 0 && batcher->sent[ARENA_PATHS][id] != NEVER_SENT &&
        !read_word(&live->sample_at) &&
        batcher->sent[ARENA_PATHS][id] == version_of(sequence, read_word(&live->opened)))
        return;

    struct arena_path path;
    struct arena_sizes sizes;
    bool whole = read_path(batcher, live, &path, &sizes);
    batcher->sent[ARENA_PATHS][id] = whole ? version_of(path.sequence, path.opened) : NEVER_SENT;
    batcher->torn += !whole;

    Wire__Paths *paths = &batcher->paths;
    PUSH(paths, id, id);
    PUSH(paths, parent, path.parent);
    PUSH(paths, thread, path.thread);
    PUSH(paths, region, path.region);
    PUSH(paths, object, path.object);
    PUSH(paths, address, path.address);
    PUSH(paths, calls, path.calls);
    PUSH(paths, ticks, path.ticks);
    PUSH(paths, min_ticks, path.calls ? path.min_ticks : 0);
    PUSH(paths, max_ticks, path.max_ticks);
    PUSH(paths, bytes, path.bytes);
    PUSH(paths, opened, path.opened);
    PUSH(paths, peer, path.peer);
    PUSH(paths, tag, path.tag);
    add_extras(&batcher->extras, id, &path.extras);
    for (uint32_t bucket = 0; path.sizes && bucket < ARENA_BUCKETS; bucket++) {
        if (sizes.messages[bucket]) {
            PUSH(&batcher->sizes, path, id);
            PUSH(&batcher->sizes, bucket, bucket);
            PUSH(&batcher->sizes, messages, sizes.messages[bucket]);
        }
    }
}

/* Copies a row that starts with its sequence. False if it is as it was last returned. */
static bool take_if_changed(struct batcher *batcher, enum arena_table_id table, uint32_t id,
                            void *copy, size_t size)
{
    const uint32_t *live = row(batcher, table, id);
    uint32_t *sent = &batcher->sent[table][id], before = read_sequence(live);
    if (*sent != NEVER_SENT && *sent == version_of(before, false))
        return false;

    bool whole = false;
    for (int try = 0; try < READ_TRIES && !whole; try++) {
        before = read_sequence(live);
        copy_words(copy, live, size);
        whole = unchanged_since(live, before);
    }
    *sent = whole ? version_of(before, false) : NEVER_SENT;
    batcher->torn += !whole;
    return true;
}

static void add_tally(struct batcher *batcher, uint32_t id)
{
    struct arena_tally tally;
    if (!take_if_changed(batcher, ARENA_TALLIES, id, &tally, sizeof tally))
        return;
    Wire__Tallies *tallies = &batcher->tallies;
    PUSH(tallies, id, id);
    PUSH(tallies, kind, tally.kind);
    PUSH(tallies, path, tally.path);
    PUSH(tallies, name, tally.name);
    for (int i = 0; i < TALLY_VALUES; i++)
        PUSH(tallies, values, tally.values[i]);
}

static void add_peer(struct batcher *batcher, uint32_t id)
{
    struct arena_peer peer;
    if (!take_if_changed(batcher, ARENA_PEERS, id, &peer, sizeof peer))
        return;
    Wire__Peers *peers = &batcher->peers;
    PUSH(peers, id, id);
    PUSH(peers, peer, peer.peer);
    PUSH(peers, way, peer.way);
    PUSH(peers, messages, peer.messages);
    PUSH(peers, bytes, peer.bytes);
    PUSH(peers, min_bytes, peer.messages ? peer.min_bytes : 0);
    PUSH(peers, max_bytes, peer.max_bytes);
}

static void add_rows(struct batcher *batcher)
{
    while (has_more(batcher, ARENA_PATHS) && batcher->paths.n_id < ROWS &&
           batcher->sizes.n_path + ARENA_BUCKETS <= SIZE_ROWS)
        add_path(batcher, batcher->next[ARENA_PATHS]++);
    while (has_more(batcher, ARENA_PEERS) && batcher->peers.n_id < ROWS)
        add_peer(batcher, batcher->next[ARENA_PEERS]++);
    /* Paths go ahead of the tallies that refer to them. */
    while (!has_more(batcher, ARENA_PATHS) && has_more(batcher, ARENA_TALLIES) &&
           batcher->tallies.n_id < ROWS)
        add_tally(batcher, batcher->next[ARENA_TALLIES]++);
}

/* The time is taken after the rows, so that none of them is ahead of it. */
static Wire__Batch *finish_batch(struct batcher *batcher)
{
    const struct arena_header *header = batcher->header;
    struct stamp now = batcher_ended(batcher) ? header->end : clock_stamp(header->use_counter);
    batcher->now = (Wire__Stamp)WIRE__STAMP__INIT;
    batcher->now.ticks = now.ticks;
    batcher->now.monotonic_ns = now.monotonic_ns;
    batcher->now.wall_ns = now.wall_ns;
    copy_words(batcher->losses, header->losses, sizeof batcher->losses);
    batcher->costs = (Wire__Costs)WIRE__COSTS__INIT;
    batcher->costs.timed = load_relaxed(&header->costs.timed);
    batcher->costs.untimed = load_relaxed(&header->costs.untimed);
    batcher->costs.inner = load_relaxed(&header->costs.inner);

    Wire__Batch *batch = &batcher->batch;
    *batch = (Wire__Batch)WIRE__BATCH__INIT;
    batch->ends_pass = batcher->between_passes;
    batch->now = &batcher->now;
    batch->regions = batcher->regions.n_name ? &batcher->regions : NULL;
    batch->objects = batcher->objects.n_path ? &batcher->objects : NULL;
    batch->paths = batcher->paths.n_id ? &batcher->paths : NULL;
    batch->extras = batcher->extras.n_path ? &batcher->extras : NULL;
    batch->costs = &batcher->costs;
    batch->sizes = batcher->sizes.n_path ? &batcher->sizes : NULL;
    batch->peers = batcher->peers.n_id ? &batcher->peers : NULL;
    batch->tallies = batcher->tallies.n_id ? &batcher->tallies : NULL;
    batch->losses = batcher->losses;
    batch->n_losses = LOSS_KINDS;
    return batch;
}

Wire__Batch *batcher_next(struct batcher *batcher, bool *more)
{
    if (batcher->between_passes) {
        for (int id = 0; id < CHANGING_TABLES; id++)
            batcher->next[id] = 1;
        batcher->torn = 0;
    }
    empty_columns(batcher);
    load_counts(batcher);
    add_names(batcher);

    /* Names go ahead of the rows that use them. */
    *more = has_more(batcher, ARENA_REGIONS) || has_more(batcher, ARENA_OBJECTS);
    if (!*more) {
        add_rows(batcher);
        for (int id = 0; id < CHANGING_TABLES; id++)
            *more |= has_more(batcher, id);
    }
    batcher->between_passes = !*more;
    return finish_batch(batcher);
}
