/* The arena of a rank that has died, from the collector's reading of it to the node's database. */
#include <fcntl.h>
#include <sys/mman.h>

#include "collectd/binary.h"
#include "collectd/process.h"
#include "collectd/sampling/slots.h"
#include "proto/batcher.h"
#include "proto/frame.h"
#include "support/cleanup.h"
#include "tests/fuzz/arena_text.h"
#include "tests/fuzz/fuzz.h"
#include "tests/fuzz/scratch_store.h"

/* On the heap, where the sanitizer knows the arena's bounds. */
static void make_batches(const struct arena_header *arena, size_t size)
{
    struct error error;
    struct batcher *batcher = batcher_create(arena, size, &error);
    for (int pass = 0; batcher && pass < 2; pass++) {
        for (bool more = true; more;)
            REQUIRE(wire__batch__get_packed_size(batcher_next(batcher, &more)) < FRAME_LIMIT / 2);
    }
    batcher_destroy(batcher);
}

static int share(const struct arena_header *arena, size_t size)
{
    static int fd = -1;
    static size_t shared;
    if (size != shared) {
        if (fd >= 0)
            close(fd);
        fd = memfd_create("arena", MFD_CLOEXEC | MFD_ALLOW_SEALING);
        REQUIRE(fcntl(fd, F_ADD_SEALS, F_SEAL_SHRINK) == 0);
        shared = size;
    }
    REQUIRE(pwrite(fd, arena, size, 0) == (ssize_t)size);
    return fd;
}

static void read_samples(int arena)
{
    struct slots *slots = slots_create(dup(arena));
    if (!slots)
        return;
    char note[SAMPLE_NOTE_LIMIT];
    uint64_t lost = 0;
    slots_read_note(slots, note);
    slots_mark(slots);
    for (struct sample sample; slots_next_sample(slots, &sample, &lost);)
        REQUIRE(sample.machine.stack_size <= sizeof((struct sample_slot *)0)->stack);
    slots_destroy(slots);
}

static struct binary *the_binary(void *binary, const char *path, const char *build_id)
{
    (void)path, (void)build_id;
    return binary;
}

static void on_ended(void *owner)
{
    (void)owner;
}

static bool store(struct process *process)
{
    static const struct run_facts facts = {"/store", "1", "0123456789abcdef", "n1", "MPI", 2};
    struct snapshot snapshot = {0};
    *array_push(&snapshot.records) = process_copy_record(process);
    scratch_store_write(&facts, &snapshot);
    snapshot_clear(&snapshot);
    return process_record(process)->state != PROCESS_LOST;
}

/* It is stored once while it runs, and again at its end. */
static bool follow(int arena)
{
    static const struct process_events events = {the_binary, on_ended};
    Wire__Stamp start = WIRE__STAMP__INIT;
    Wire__Hello hello = WIRE__HELLO__INIT;
    hello.start = &start;
    hello.mpi_library = "MPI";
    struct binary *binary = binary_create("app", "");
    struct process *process = process_create(uv_default_loop(), &hello, getpid(), &events, binary);
    process_greet(process, &hello, dup(arena), -1);
    process_refresh(process, true);
    store(process);
    process_take_death(process);
    bool is_salvaged = store(process);
    process_destroy(process);
    binary_destroy(binary);
    uv_run(uv_default_loop(), UV_RUN_NOWAIT);
    scratch_store_empty();
    return is_salvaged;
}

bool fuzz_one(const uint8_t *bytes, size_t size)
{
    size_t room;
    AUTO_FREE struct arena_header *arena = arena_from_text(bytes, size, &room);
    make_batches(arena, room);
    int fd = share(arena, room);
    read_samples(fd);
    return follow(fd);
}

void fuzz_seeds(seed_taker *take)
{
    struct bytes text = {0};
    arena_text_sample(&text);
    take(text.items, text.count);

    /* A later header takes the place of the one with the goodbye. */
    bytes_add(&text, (uint8_t[]){ARENA_TABLES, 1, 0, 0}, 4);
    take(text.items, text.count);
    free(text.items);
}

const struct shape fuzz_shapes[] = {
    {"paths", arena_text_wide, 5000},
    {"nested calls", arena_text_deep, 10000},
    {"waiting threads", arena_text_waiting, 4000},
    {0},
};
