/* trace-load STORE JOB RANKS NODES EVENTS [OFFSET_US]...: makes up a finished run, with a profile
 * and a trace of at least so many events. Each offset puts one node's clock ahead.
 *
 * In each step of 100 µs a rank computes for 40 to 60 µs, passes 1 KiB round a ring with MPI_Irecv,
 * MPI_Send and MPI_Wait, and joins an MPI_Allreduce. Ranks lie on the nodes in blocks. */
#include <err.h>
#include <stdio.h>
#include <sys/param.h>

#include "collectd/node_file.h"
#include "sql/layout.h"
#include "sql/trace/composer.h"
#include "support/files.h"
#include "support/text.h"

#define KEY "0123456789abcdef"
#define EVENTS_A_STEP 14
#define STEP_NS 100000
#define CALL_NS 300
#define LATENCY_NS 2000
#define REDUCED_AT_NS 90000
#define BYTES 1024

enum {
    PROGRAM,
    COMPUTE,
    IRECV,
    SEND,
    WAIT,
    ALLREDUCE,
    ROUTINES
};

static const struct trace_routine routines[ROUTINES] = {
    {"ring", "program", NULL, NULL, 0},
    {"compute", "user", "main (ring.c:20)", "ring.c", 20},
    {"MPI_Irecv", "mpi", "main (ring.c:21)", "ring.c", 21},
    {"MPI_Send", "mpi", "main (ring.c:22)", "ring.c", 22},
    {"MPI_Wait", "mpi", "main (ring.c:23)", "ring.c", 23},
    {"MPI_Allreduce", "mpi", "main (ring.c:24)", "ring.c", 24},
};

static long ranks, steps;

struct player {
    struct composer *composer;
    struct record *record;
    int64_t start_ns; /* on its node's clock */
};

static void add(const struct player *player, int64_t ns, struct trace_event event)
{
    event.time_ns = player->start_ns + ns;
    composer_add(player->composer, (int)player->record->rank, 0, &event);
}

/* `inside` may be NULL. */
static void call(const struct player *player, uint32_t routine, int64_t from, int64_t to,
                 const struct trace_event *inside)
{
    add(player, from, (struct trace_event){.kind = TRACE_ENTER, .routine = routine});
    if (inside)
        add(player, inside->kind == TRACE_RECEIVE ? to : from, *inside);
    add(player, to, (struct trace_event){.kind = TRACE_LEAVE});

    struct profile_path *path = &player->record->profile.paths.items[routine];
    uint64_t ticks = (uint64_t)(to - from);
    path->min_ticks = path->calls++ ? MIN(path->min_ticks, ticks) : ticks;
    path->max_ticks = MAX(path->max_ticks, ticks);
    path->ticks += ticks;
}

static int64_t computed_at(long rank, long step)
{
    uint64_t dice = hash_spread(hash_number(HASH_START, (uint64_t)(step * ranks + rank)));
    return step * STEP_NS + 40000 + (int64_t)(dice >> 32) % 20000;
}

static void play_step(const struct player *player, long step)
{
    long rank = player->record->rank, left = (rank + ranks - 1) % ranks;
    uint64_t ordinal = (uint64_t)step + 1;
    int64_t posted = computed_at(rank, step), sent = posted + CALL_NS, waits = sent + CALL_NS;
    int64_t received = MAX(waits, computed_at(left, step) + LATENCY_NS) + CALL_NS;
    struct trace_event post = {TRACE_POST, .message.request = ordinal};
    struct trace_event send = {
        TRACE_SEND, .message = {TRACE_WORLD, ordinal, BYTES, 0, (int32_t)((rank + 1) % ranks), 7}};
    struct trace_event receive = {
        TRACE_RECEIVE, .message = {TRACE_WORLD, ordinal, BYTES, ordinal, (int32_t)left, 7}};
    struct trace_event sum = {TRACE_COLLECTIVE,
                              .collective = {TRACE_WORLD, ordinal, 8, 0, TRACE_NO_RANK}};
    call(player, COMPUTE, step * STEP_NS, posted, NULL);
    call(player, IRECV, posted, sent, &post);
    call(player, SEND, sent, waits, &send);
    call(player, WAIT, waits, received, &receive);
    call(player, ALLREDUCE, received, step * STEP_NS + REDUCED_AT_NS, &sum);
}

static uint32_t add_text(struct profile *profile, const char *text)
{
    size_t at = profile->text.count;
    do
        *array_push(&profile->text) = *text;
    while (*text++);
    return (uint32_t)at;
}

static struct record make_record(uint32_t rank, int64_t start_ns)
{
    struct record record = {
        .token = rank + 1, .rank = rank, .is_mpi = true, .state = PROCESS_EXITED};
    record.program = must_strdup(routines[PROGRAM].name);
    record.command = must_strdup(record.program);
    struct profile *profile = &record.profile;
    uint64_t elapsed = (uint64_t)steps * STEP_NS, messages = (uint64_t)steps;
    for (uint32_t id = 1; id <= ROUTINES; id++) {
        uint32_t name = add_text(profile, routines[id - 1].name);
        uint32_t group = add_text(profile, routines[id - 1].group);
        *array_push(&profile->regions) = (struct profile_region){name, group};
        *array_push(&profile->paths) = (struct profile_path){.parent = id > 1, .region = id};
    }
    profile->paths.items[PROGRAM].opened = 1;
    profile->paths.items[IRECV].bytes = profile->paths.items[SEND].bytes = messages * BYTES;
    profile->paths.items[ALLREDUCE].bytes = messages * 8;
    for (uint32_t way = PEER_SENT; way <= PEER_RECEIVED; way++) {
        uint32_t peer = (uint32_t)((rank + (way == PEER_SENT ? 1 : ranks - 1)) % ranks);
        *array_push(&profile->peers) =
            (struct profile_peer){peer, way, messages, messages * BYTES, BYTES, BYTES};
    }
    profile->start = (struct stamp){1, 1, (uint64_t)start_ns};
    profile->now = (struct stamp){1 + elapsed, 1 + elapsed, (uint64_t)start_ns + elapsed};
    return record;
}

static void make_node(const struct run_facts *facts, long first, long end, int64_t start_ns)
{
    AUTO_FREE char *job = layout_escape(facts->job);
    AUTO_FREE char *directory = must_format("%s/%s/" KEY, facts->store, job);
    struct composer *composer =
        composer_create(directory, facts->node, facts->world_size, routines);
    CLEANUP(snapshot_clear) struct snapshot snapshot = {0};
    for (long rank = first; rank < end; rank++) {
        struct player player = {composer, array_push(&snapshot.records), start_ns};
        *player.record = make_record((uint32_t)rank, start_ns);
        add(&player, 0, (struct trace_event){.kind = TRACE_ENTER, .routine = PROGRAM});
        for (long step = 0; step < steps; step++)
            play_step(&player, step);
        add(&player, steps * STEP_NS, (struct trace_event){.kind = TRACE_LEAVE});
    }
    struct error error;
    if (composer_finish(composer, &error) < 0)
        errx(EXIT_FAILURE, "%s", error.text);
    struct node_file *file = node_file_create(directory, facts);
    struct saved saved = node_file_save(file, &snapshot, SAVE_FINAL);
    node_file_destroy(file, false);
    if (!saved.published)
        errx(EXIT_FAILURE, "%s", saved.problem.text);
}

int main(int argc, char **argv)
{
    long nodes, events;
    char store[PATH_MAX];
    struct error error;
    if (argc < 6 || path_absolute(store, argv[1], &error) < 0 ||
        !text_to_long(argv[3], 1, 1 << 20, &ranks) || !text_to_long(argv[4], 1, ranks, &nodes) ||
        !text_to_long(argv[5], 1, LONG_MAX / STEP_NS, &events))
        errx(2, "usage: trace-load STORE JOB RANKS NODES EVENTS [OFFSET_US]...");
    steps = howmany(events, ranks * EVENTS_A_STEP);
    int64_t start_ns = (int64_t)clock_ns(CLOCK_REALTIME) - steps * STEP_NS;
    for (long node = 0; node < nodes; node++) {
        AUTO_FREE char *name = must_format("n%04ld", node);
        struct run_facts facts = {store, argv[2], KEY, name, "made up", (uint32_t)ranks};
        double offset_us = 6 + node < argc ? strtod(argv[6 + node], NULL) : 0;
        make_node(&facts, node * ranks / nodes, (node + 1) * ranks / nodes,
                  start_ns + (int64_t)(offset_us * 1000));
    }
    printf("events %ld\n", ranks * (steps * EVENTS_A_STEP + 2));
    return 0;
}
