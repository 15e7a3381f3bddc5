/* A run's trace files: read, replayed and searched for waits.
 *
 * Checksums and compression would stop nearly every change at the door. So an input is records with
 * their bytes unpacked, and they are sealed here. One of kind 0 starts the next node's file, and
 * one with a `check` has the file cut, or a byte changed, that far before its end. */
#include <fcntl.h>
#include <sys/param.h>
#include <sys/stat.h>

#include "cli/perfq/waits/waits.h"
#include "sql/trace/composer.h"
#include "sql/trace/file.h"
#include "tests/fuzz/fuzz.h"

#define MOST_NODES 4
#define START_NS INT64_C(1700000000000000000)

static int open_node(int node, int flags)
{
    AUTO_FREE char *path = must_format("%s/%d.trace", fuzz_directory(), node);
    int fd = open(path, flags, 0600);
    REQUIRE(fd >= 0);
    return fd;
}

static void add_record(struct bytes *file, const struct trace_record *like, const uint8_t *raw,
                       size_t raw_size)
{
    AUTO_FREE struct trace_record *record = trace_record_make(like, raw, raw_size);
    bytes_add(file, record, sizeof *record + record->size);
    size_t back = MIN(like->check / 2, file->count);
    if (like->check % 2)
        file->count -= back;
    else if (back)
        file->items[file->count - back]++;
}

static void write_files(const uint8_t *bytes, size_t size)
{
    struct bytes files[MOST_NODES] = {0};
    int count = 0;
    for (struct trace_record record; size >= sizeof record;) {
        memcpy(&record, bytes, sizeof record);
        size_t raw_size = MIN(record.raw_size, size - sizeof record);
        if (record.kind == 0 && count < MOST_NODES) {
            struct trace_head head = {.ticks = record.anchor.ticks,
                                      .wall_ns = record.anchor.monotonic_ns,
                                      .use_counter = record.image % 2};
            trace_head_seal(&head);
            bytes_add(&files[count++], &head, sizeof head);
        } else if (count > 0) {
            add_record(&files[count - 1], &record, bytes + sizeof record, raw_size);
        }
        bytes += sizeof record + raw_size;
        size -= sizeof record + raw_size;
    }
    for (int i = 0; i < count; i++) {
        AUTO_CLOSE int fd = open_node(i, O_WRONLY | O_CREAT | O_TRUNC);
        REQUIRE(write(fd, files[i].items, files[i].count) == (ssize_t)files[i].count);
        free(files[i].items);
    }
}

static void play_alone(const struct traced_run *run, size_t strand)
{
    struct replay_solo *solo = replay_solo_open(run->replay, strand);
    int64_t depth = 0;
    for (struct trace_event event; replay_solo_next(solo, &event);) {
        depth += (event.kind == TRACE_ENTER) - (event.kind == TRACE_LEAVE);
        REQUIRE(depth >= 0 && event.routine < run->contents->routine_count);
    }
    REQUIRE(depth == 0);
    replay_solo_close(solo);
}

static void take_wait(const struct wait *wait, void *ledger)
{
    REQUIRE(wait->from_ns <= wait->until_ns);
    ledger_add(ledger, wait->key, wait->until_ns - wait->from_ns);
}

static void play(struct trace *trace)
{
    struct traced_run run = {trace, trace_contents(trace), replay_create(trace)};
    int64_t now_ns = 0;
    for (struct replay_event played; replay_next(run.replay, &played);) {
        REQUIRE(played.event.time_ns >= now_ns && played.strand < run.contents->strand_count);
        now_ns = played.event.time_ns;
    }
    for (size_t i = 0; i < run.contents->strand_count; i++)
        play_alone(&run, i);
    replay_rewind(run.replay);
    CLEANUP(ledger_clear) struct ledger ledger = {0};
    waits_find(&run, (struct wait_taker){take_wait, &ledger});
    ledger_sort(&ledger);
    replay_destroy(run.replay);
}

bool fuzz_one(const uint8_t *bytes, size_t size)
{
    fuzz_empty_directory();
    write_files(bytes, size);
    struct error error = {""};
    AUTO_TEXTS struct texts problems = {0};
    struct trace *trace = trace_open(fuzz_directory(), &problems, &error);
    REQUIRE(trace || error.text[0]);
    if (!trace)
        return false;
    trace_expect(trace, 0, 1);
    play(trace);
    trace_close(trace);
    return problems.count == 0;
}

enum {
    APP,
    INIT,
    SEND,
    RECEIVE,
    WAIT,
    POLL,
    BROADCAST,
    REDUCE
};

static const struct trace_routine routines[] = {
    {"app", "program", NULL, NULL, 0},   {"MPI_Init", "mpi", "main (a.c:3)", "a.c", 3},
    {"MPI_Send", "mpi", NULL, NULL, 0},  {"MPI_Recv", "mpi", NULL, NULL, 0},
    {"MPI_Wait", "mpi", NULL, NULL, 0},  {"MPI_Test", "mpi", NULL, NULL, 0},
    {"MPI_Bcast", "mpi", NULL, NULL, 0}, {"MPI_Iallreduce", "mpi", NULL, NULL, 0},
};

/* Each rank's clock is ahead of the one before by more than a message takes. */
static void compose_rank(struct composer *composer, int rank, int ranks, unsigned rounds)
{
    static const int64_t counts[] = {1000};
    int next = (rank + 1) % ranks, last = (rank + ranks - 1) % ranks;
    const struct trace_event calls[] = {
        {TRACE_COUNTS, INIT, .counts = counts},
        {TRACE_POST, RECEIVE, .message = {.request = 1}},
        {TRACE_SEND, SEND, .message = {TRACE_WORLD, 1, 1 << 20, .peer = next}},
        {TRACE_COUNTS, POLL, .counts = counts},
        {TRACE_RECEIVE, WAIT, .message = {TRACE_WORLD, 1, 1 << 20, 1, .peer = last}},
        {TRACE_COLLECTIVE, BROADCAST, .collective = {9, 1, 8, .root = 0}},
        {TRACE_COLLECTIVE, REDUCE, .collective = {TRACE_WORLD, 1, 8, 2, TRACE_NO_RANK}},
        {TRACE_COMPLETE, WAIT, .message = {.request = 2}},
        {TRACE_GAP, POLL, .dropped = 3},
    };
    int64_t ns = START_NS + rank * 5000;
    composer_add(composer, rank, 0, &(struct trace_event){TRACE_ENTER, APP, .time_ns = ns});
    for (size_t i = 0; i < rounds * LENGTH(calls); i++) {
        struct trace_event event = calls[i % LENGTH(calls)];
        uint64_t round = i / LENGTH(calls);
        if (event.kind == TRACE_GAP && round + 1 < rounds)
            continue;
        if (event.kind == TRACE_SEND || event.kind == TRACE_RECEIVE)
            event.message.ordinal += round;
        if (event.kind == TRACE_COLLECTIVE)
            event.collective.ordinal += round;
        composer_add(composer, rank, 0,
                     &(struct trace_event){TRACE_ENTER, event.routine, .time_ns = ns += 900});
        event.time_ns = event.kind >= TRACE_RECEIVE ? ns += 2000 : ns;
        composer_add(composer, rank, 0, &event);
        composer_add(composer, rank, 0, &(struct trace_event){TRACE_LEAVE, .time_ns = ns += 300});
    }
}

static void add_unpacked(struct bytes *seed, int node)
{
    const struct trace_record starts[] = {
        {.image = 1},
        {.kind = RECORD_CLOCK, .anchor = {1, 1}},
        {.kind = RECORD_CLOCK, .anchor = {START_NS, START_NS}},
    };
    bytes_add(seed, starts, sizeof starts);
    AUTO_CLOSE int fd = open_node(node, O_RDONLY);
    uint64_t size = (uint64_t)lseek(fd, 0, SEEK_END), offset = sizeof(struct trace_head);
    struct error error;
    for (struct trace_entry entry; trace_entry_read(fd, size, &offset, &entry, &error) > 0;) {
        char raw[TRACE_CHUNK_SIZE];
        REQUIRE(trace_frame_read(fd, &entry, raw, &error) == 0);
        entry.record.check = 0;
        bytes_add(seed, &entry.record, sizeof entry.record);
        bytes_add(seed, raw, entry.record.raw_size);
    }
}

static void compose_run(struct bytes *input, int nodes, int ranks, unsigned rounds)
{
    for (int node = 0; node < nodes; node++) {
        struct error error;
        struct composer *composer = composer_create(
            fuzz_directory(), (char[]){(char)('0' + node), '\0'}, (uint32_t)ranks, routines);
        composer_define_comm(composer, &(struct trace_comm){9, 2, 0, (int32_t[]){1, 0}});
        composer_define_counter(composer, "cycles");
        for (int rank = node; rank < ranks; rank += nodes)
            compose_rank(composer, rank, ranks, rounds);
        REQUIRE(composer_finish(composer, &error) == 0);
        add_unpacked(input, node);
    }
}

void fuzz_seeds(seed_taker *take)
{
    for (int nodes = 1; nodes <= 3; nodes++) {
        struct bytes seed = {0};
        compose_run(&seed, nodes, MAX(nodes, 2), nodes == 2 ? 4 : 1);
        take(seed.items, seed.count);
        free(seed.items);
    }
}

static void make_rounds(struct bytes *input, unsigned count)
{
    compose_run(input, 2, 2, count);
}

static void make_ranks(struct bytes *input, unsigned count)
{
    compose_run(input, 2, (int)count, 4);
}

const struct shape fuzz_shapes[] = {
    {"rounds", make_rounds, 4000},
    {"ranks", make_ranks, 400},
    {0},
};
