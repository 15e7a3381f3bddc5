#include "bench/load/model.h"

#include <stdio.h>
#include <string.h>
#include <sys/param.h>

#include "proto/awaited.h"
#include "proto/count.h"
#include "proto/trace_event.h"
#include "support/alloc.h"
#include "support/cleanup.h"

#define MS UINT64_C(1000000)
#define MESSAGES 100 /* to each peer, each second */
#define SIZE_STEPS 20
#define CHILDREN 4

/* Ids of paths, and of their regions. A job with fewer paths has the first ones. */
enum {
    PATH_PROGRAM = 1,
    PATH_ISEND,
    PATH_IRECV,
    PATH_WAITALL,
    PATH_ALLREDUCE,
    PATH_INIT,
    PATH_FINALIZE,
    LAST_CALL = PATH_FINALIZE, /* region_N has the id LAST_CALL + N */
};

enum {
    CYCLES,
    INSTRUCTIONS,
    EVENTS
};

static const char *const names[] = {
    NULL,          PROGRAM,         "MPI_Isend", "MPI_Irecv",
    "MPI_Waitall", "MPI_Allreduce", "MPI_Init",  "MPI_Finalize",
};
static const char *const event_names[EVENTS] = {"PAPI_TOT_CYC", "PAPI_TOT_INS"};

/* One path's totals. */
struct figures {
    uint64_t calls, bytes, excl_ns, incl_ns;
    uint64_t excl_counts[EVENTS], incl_counts[EVENTS];
};

/* A rank at some moment. */
struct moment {
    struct arena_header *arena;
    const struct job *job;
    long rank;
    uint64_t seconds;
    bool is_last;
};

/* In percent of the lightest rank's. */
static uint64_t work_of(const struct job *job, long rank)
{
    bool is_on_slow_node = job->nodes > 1 && rank / job->ranks_per_node == job->nodes / 2;
    bool is_outlier = job_ranks(job) > 1 && rank == job_ranks(job) / 3;
    return 100 + (uint64_t)(rank % 5) + (is_on_slow_node ? 20 : 0) + (is_outlier ? 40 : 0);
}

/* How far ahead of a rank its peer number 1, 2, ... is. */
static long distance_of(const struct job *job, long peer)
{
    return job->peers * job->peers < job_ranks(job) ? peer * peer : peer;
}

static uint32_t parent_of(uint32_t id)
{
    if (id <= LAST_CALL + CHILDREN)
        return id == PATH_PROGRAM ? 0 : PATH_PROGRAM;
    return LAST_CALL + (id - LAST_CALL - 1) / CHILDREN;
}

static void *row(struct arena_header *arena, enum arena_table_id table, uint32_t id)
{
    return (char *)arena + arena->tables[table].offset + id * arena_row_sizes[table];
}

static void *add_row(struct arena_header *arena, enum arena_table_id table)
{
    return row(arena, table, arena->tables[table].count++);
}

static uint32_t add_text(struct arena_header *arena, const char *text)
{
    uint32_t id = arena->tables[ARENA_TEXT].count;
    memcpy(row(arena, ARENA_TEXT, id), text, strlen(text) + 1);
    arena->tables[ARENA_TEXT].count += strlen(text) + 1;
    return id;
}

static void add_path(struct arena_header *arena, uint32_t id)
{
    char name[32];
    snprintf(name, sizeof name, "region_%u", id - LAST_CALL);
    bool is_call = id > PATH_PROGRAM && id <= LAST_CALL;
    struct arena_region *region = add_row(arena, ARENA_REGIONS);
    region->name = add_text(arena, id <= LAST_CALL ? names[id] : name);
    region->group = add_text(arena, is_call ? "mpi" : id == PATH_PROGRAM ? "program" : "user");

    struct arena_path *path = add_row(arena, ARENA_PATHS);
    *path = (struct arena_path){
        .id = id,
        .parent = parent_of(id),
        .region = id,
        .object = is_call,
        .address = is_call ? 0x100 * id : 0,
        .peer = ARENA_NO_PEER,
        .tag = ARENA_NO_PEER,
    };
    if (id == PATH_ISEND || id == PATH_IRECV || id == PATH_ALLREDUCE)
        path->sizes = arena->tables[ARENA_SIZES].count++;
}

static void add_tally(struct arena_header *arena, enum tally_kind kind, uint32_t path,
                      uint32_t name)
{
    *(struct arena_tally *)add_row(arena, ARENA_TALLIES) =
        (struct arena_tally){.kind = kind, .path = path, .name = name};
}

static void add_event(struct arena_header *arena, const struct job *job, int event)
{
    uint32_t name = arena->tables[ARENA_REGIONS].count;
    struct arena_region *region = add_row(arena, ARENA_REGIONS);
    region->name = add_text(arena, event_names[event]);
    region->group = add_text(arena, "counter");
    add_tally(arena, TALLY_PROCESS_COUNT, 0, name);
    for (uint32_t id = 1; id <= job->paths; id++)
        add_tally(arena, TALLY_PATH_COUNT, id, name);
}

void model_begin(struct arena_header *arena, const struct job *job, long rank)
{
    struct arena_object *object = add_row(arena, ARENA_OBJECTS);
    object->path = add_text(arena, "/nonexistent/" PROGRAM);
    object->build_id = add_text(arena, "");
    for (uint32_t id = 1; id <= job->paths; id++)
        add_path(arena, id);

    long ranks = job_ranks(job);
    for (long peer = 1; peer <= job->peers; peer++) {
        long distance = distance_of(job, peer);
        *(struct arena_peer *)add_row(arena, ARENA_PEERS) =
            (struct arena_peer){.peer = (uint32_t)((rank + distance) % ranks), .way = PEER_SENT};
        *(struct arena_peer *)add_row(arena, ARENA_PEERS) = (struct arena_peer){
            .peer = (uint32_t)((rank + ranks - distance) % ranks), .way = PEER_RECEIVED};
    }

    add_tally(arena, TALLY_COMM, 0, 0);
    for (int event = 0; job->has_counters && event < EVENTS; event++)
        add_event(arena, job, event);
    model_advance(arena, job, rank, 0);
}

/* Half of a pair's messages are longer by the sender's rank modulo 8, and in the same bucket. */
static void advance_peers(const struct moment *now, uint64_t bytes[2], struct arena_sizes sizes[2])
{
    for (uint32_t i = 0; i < 2 * now->job->peers; i++) {
        struct arena_peer *peer = row(now->arena, ARENA_PEERS, i + 1);
        uint64_t sender = peer->way == PEER_SENT ? (uint64_t)now->rank : peer->peer;
        arena_update_begin(&peer->sequence);
        peer->messages = MESSAGES * now->seconds;
        peer->min_bytes = UINT64_C(16) << i / 2 % SIZE_STEPS;
        peer->max_bytes = peer->min_bytes + sender % 8;
        peer->bytes = peer->messages / 2 * (peer->min_bytes + peer->max_bytes);
        arena_update_end(&peer->sequence);
        bytes[peer->way] += peer->bytes;
        sizes[peer->way].messages[arena_bucket(peer->min_bytes)] += peer->messages;
    }
}

static struct figures own_figures(uint64_t calls, uint64_t bytes, uint64_t ns)
{
    return (struct figures){.calls = calls, .bytes = bytes, .excl_ns = ns};
}

/* MPI_Allreduce takes up what the regions leave, so that all ranks keep step. */
static void work_out_own(const struct moment *now, const uint64_t bytes[2], struct figures *all)
{
    uint64_t seconds = now->seconds, work = work_of(now->job, now->rank), computing_ns = 0;
    for (uint64_t n = 1; LAST_CALL + n <= (uint64_t)now->job->paths; n++) {
        uint64_t ns = work * (5 * MS / (n * (n + 1)) + 1) * seconds;
        all[LAST_CALL + n] = own_figures(10 * n * seconds, 0, ns);
        computing_ns += ns;
    }
    uint64_t posts = (uint64_t)MAX(now->job->peers, 1) * MESSAGES * seconds;
    uint64_t rounds = MESSAGES * seconds;
    all[PATH_ISEND] = own_figures(posts, bytes[PEER_SENT], 10 * MS * seconds);
    all[PATH_IRECV] = own_figures(posts, bytes[PEER_RECEIVED], 5 * MS * seconds);
    all[PATH_WAITALL] = own_figures(rounds, 0, 35 * MS * seconds);
    all[PATH_ALLREDUCE] = own_figures(rounds, 8 * rounds, 940 * MS * seconds - computing_ns);
    all[PATH_INIT] = seconds ? own_figures(1, 0, 2 * MS) : (struct figures){0};
    all[PATH_FINALIZE] = now->is_last ? own_figures(1, 0, MS) : (struct figures){0};

    all[PATH_PROGRAM] = own_figures(now->is_last, 0, NS_PER_S * seconds);
    for (long id = PATH_PROGRAM + 1; id <= now->job->paths; id++)
        all[PATH_PROGRAM].excl_ns -= all[id].excl_ns;
}

static void add_up(const struct job *job, struct figures *all)
{
    for (uint32_t id = (uint32_t)job->paths; id > 0; id--) {
        struct figures *own = &all[id], *parent = &all[parent_of(id)];
        own->excl_counts[CYCLES] = 3 * own->excl_ns;
        own->excl_counts[INSTRUCTIONS] = (id > LAST_CALL ? 6 : 1) * own->excl_ns;
        parent->incl_ns += own->incl_ns += own->excl_ns;
        for (int event = 0; event < EVENTS; event++)
            parent->incl_counts[event] += own->incl_counts[event] += own->excl_counts[event];
    }
}

static void advance_path(const struct moment *now, uint32_t id, const struct figures *figures,
                         const struct arena_sizes *sizes)
{
    struct arena_path *path = row(now->arena, ARENA_PATHS, id);
    uint64_t mean = figures->calls ? figures->incl_ns / figures->calls : 0;
    if (figures->calls == path->calls && id != PATH_PROGRAM)
        return;
    arena_update_begin(&path->sequence);
    path->opened = id == PATH_PROGRAM && !now->is_last ? now->job->start.ticks : 0;
    path->calls = figures->calls;
    path->ticks = figures->calls ? figures->incl_ns : 0;
    path->min_ticks = figures->calls > 1 ? mean / 2 : mean;
    path->max_ticks = figures->calls > 1 ? mean * 2 + 1 : mean;
    path->bytes = figures->bytes;
    if (path->sizes)
        *(struct arena_sizes *)row(now->arena, ARENA_SIZES, path->sizes) = *sizes;
    arena_update_end(&path->sequence);
}

static void advance_tally(const struct moment *now, struct arena_tally *tally,
                          const struct figures *all)
{
    uint32_t event = tally->name - (uint32_t)now->job->paths - 1;
    uint64_t *values = tally->values;
    arena_update_begin(&tally->sequence);
    if (tally->kind == TALLY_PROCESS_COUNT) {
        values[TOTAL_VALUE] = all[PATH_PROGRAM].incl_counts[event];
        values[TOTAL_FLAGS] = COUNT_SEEN | (now->is_last ? COUNT_FINAL : 0);
    } else if (tally->kind == TALLY_PATH_COUNT) {
        values[PATH_INCLUSIVE] = all[tally->path].incl_counts[event];
        values[PATH_EXCLUSIVE] = all[tally->path].excl_counts[event];
        values[PATH_FLAGS] = COUNT_SEEN;
    } else {
        values[COMM_ID] = TRACE_WORLD;
        values[COMM_SIZE] = (uint64_t)job_ranks(now->job);
        values[COMM_BEGUN] = now->job->paths >= PATH_ALLREDUCE ? all[PATH_ALLREDUCE].calls : 0;
        values[COMM_HISTORY] = PATH_ALLREDUCE * UINT64_C(0x0001000100010001);
        values[COMM_ROOT] = UINT64_MAX;
    }
    arena_update_end(&tally->sequence);
}

void model_advance(struct arena_header *arena, const struct job *job, long rank, long seconds)
{
    const struct moment now = {arena, job, rank, (uint64_t)seconds, seconds == job->seconds};
    uint64_t bytes[2] = {0};
    struct arena_sizes sizes[LAST_CALL + 1] = {0};
    AUTO_FREE struct figures *all = must_calloc((size_t)job->paths + LAST_CALL + 1, sizeof *all);
    advance_peers(&now, bytes, &sizes[PATH_ISEND]);
    work_out_own(&now, bytes, all);
    add_up(job, all);
    sizes[PATH_ALLREDUCE].messages[arena_bucket(8)] = all[PATH_ALLREDUCE].calls;

    for (uint32_t id = 1; id <= job->paths; id++)
        advance_path(&now, id, &all[id], &sizes[MIN(id, LAST_CALL)]);
    for (uint32_t id = 1; id < arena->tables[ARENA_TALLIES].count; id++)
        advance_tally(&now, row(arena, ARENA_TALLIES, id), all);
    if (now.is_last) {
        struct stamp end = job_stamp(job, seconds);
        arena->end.monotonic_ns = end.monotonic_ns;
        arena->end.wall_ns = end.wall_ns;
        store_release(&arena->end.ticks, end.ticks);
    }
}
