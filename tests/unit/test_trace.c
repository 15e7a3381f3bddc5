/* The trace's format, its reader, and the collector's reading of a pool. */
#include <stdio.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <sys/syscall.h>

#include "collectd/trace/lane.h"
#include "sql/trace/composer.h"
#include "sql/trace/file.h"
#include "sql/trace/node_clock.h"
#include "unit.h"

#define EVENTS 30000
#define START_NS INT64_C(1700000000000000000)

static const struct trace_routine routines[] = {
    {"app", "program", NULL, NULL, 0},
    {"</script>\n\xff", "user", "main (a.c:3)", "a.c", 3},
    {"MPI_Waitall", "mpi", "solve+0x1f", NULL, 0},
};
static const int32_t members[] = {6, 4, 2, TRACE_NO_RANK, 7};
static char directory[] = "/tmp/perfd-trace-XXXXXX", path[64];

/* The same sequence for the writer and the reader. It stays beneath the thread's own row. */
static struct trace_event make_up(uint64_t *seed, int *depth, int64_t *ns)
{
    static int64_t counts[2];
    uint64_t dice = next_random(seed), wide = next_random(seed) >> dice % 64;
    struct trace_event event = {(enum trace_kind)(dice % TRACE_GAP), .time_ns = *ns += dice % 999};
    if (*depth == 0 || (event.kind == TRACE_LEAVE && *depth == 1))
        event.kind = TRACE_ENTER;
    if (event.kind == TRACE_ENTER && *depth == 8)
        event.kind = TRACE_LEAVE;
    if (event.kind == TRACE_ENTER) {
        event.routine = (*depth)++ ? 1 + (dice >> 20) % 2 : 0;
    } else if (event.kind == TRACE_LEAVE) {
        --*depth;
    } else if (event.kind == TRACE_COUNTS) {
        counts[0] = (int64_t)(wide >> 1);
        counts[1] = dice & 256 ? TRACE_NO_COUNT : 7;
        event.counts = counts;
    } else if (event.kind == TRACE_POST || event.kind == TRACE_COMPLETE) {
        event.message.request = wide;
    } else {
        event.message = (struct trace_message){wide,
                                               ~wide,
                                               wide / 3,
                                               dice % 3,
                                               (int32_t)(dice % 9) - 1,
                                               event.kind == TRACE_COLLECTIVE ? 0 : INT32_MAX};
    }
    return event;
}

static void compose(int events)
{
    struct error error;
    if (!path[0])
        snprintf(path, sizeof path, "%s/n1.trace", mkdtemp(directory));
    struct composer *composer = composer_create(directory, "n1", 8, routines);
    composer_define_comm(composer, &(struct trace_comm){99, LENGTH(members), 3, members});
    composer_define_counter(composer, "cycles");
    composer_define_counter(composer, "faults");
    uint64_t seed = 1;
    int64_t ns = START_NS;
    for (int i = 0, depth = 0; i < events; i++) {
        struct trace_event event = make_up(&seed, &depth, &ns);
        composer_add(composer, 6, 2, &event);
    }
    assert_int_equal(composer_finish(composer, &error), 0);
}

__attribute__((destructor)) static void remove_files(void)
{
    unlink(path);
    rmdir(directory);
}

TEST(every_field_of_every_event_comes_back)
{
    compose(EVENTS);
    struct error error;
    AUTO_TEXTS struct texts problems = {0};
    struct trace *trace = trace_open(directory, &problems, &error);
    const struct trace_contents *contents = trace_contents(trace);
    assert_true(contents->strand_count == 1 && contents->strands[0].rank == 6 &&
                contents->strands[0].thread == 2 && contents->strands[0].events == EVENTS);
    assert_true(contents->comm_count == 2 && contents->comms[0].size == 8 &&
                contents->comms[1].first_size == 3);
    assert_memory_equal(contents->comms[1].ranks, members, sizeof members);
    assert_string_equal(contents->counters[1], "faults");

    struct trace_cursor *cursor = trace_cursor_open(trace, 0);
    struct trace_event read;
    uint64_t seed = 1;
    int64_t ns = START_NS;
    int depth = 0;
    for (int i = 0; i < EVENTS; i++) {
        struct trace_event made = make_up(&seed, &depth, &ns);
        assert_true(trace_next(cursor, &read) && read.kind == made.kind && read.time_ns == ns);
        if (made.kind == TRACE_ENTER)
            assert_string_equal(contents->routines[read.routine].name, routines[made.routine].name);
        else if (made.kind == TRACE_COUNTS)
            assert_memory_equal(read.counts, made.counts, 2 * sizeof *made.counts);
        else if (made.kind != TRACE_LEAVE)
            assert_memory_equal(&read.message, &made.message, sizeof made.message);
    }
    for (; trace_next(cursor, &read); depth--)
        assert_true(read.kind == TRACE_LEAVE && read.is_cut);
    assert_true(depth == 0 && problems.count == 0 && contents->strands[0].last_ns == ns);
    trace_cursor_close(cursor);
    trace_close(trace);
}

/* Returns the number of problems. */
static size_t assert_nests(void)
{
    struct error error;
    AUTO_TEXTS struct texts problems = {0};
    struct trace *trace = trace_open(directory, &problems, &error);
    for (size_t i = 0; trace && i < trace_contents(trace)->strand_count; i++) {
        struct trace_cursor *cursor = trace_cursor_open(trace, i);
        int64_t depth = 0, ns = 0;
        for (struct trace_event event; trace_next(cursor, &event); ns = event.time_ns) {
            depth += (event.kind == TRACE_ENTER) - (event.kind == TRACE_LEAVE);
            assert_true(depth >= 0 && event.time_ns >= ns &&
                        event.routine < trace_contents(trace)->routine_count);
        }
        assert_int_equal(depth, 0);
        trace_cursor_close(cursor);
    }
    trace_close(trace);
    return problems.count;
}

TEST(a_file_that_is_cut_anywhere_still_nests)
{
    struct stat status;
    compose(EVENTS / 4);
    assert_int_equal(stat(path, &status), 0);
    for (off_t size = status.st_size - 1; size > 0; size -= size / 9 + 1) {
        assert_int_equal(truncate(path, size), 0);
        assert_nests();
    }
}

/* With checks that fit, so that the reader gets as far as the events. */
TEST(chunks_of_noise_do_no_harm)
{
    uint64_t seed = 2;
    compose(100);
    FILE *file = fopen(path, "a");
    for (uint64_t i = 0; i < 300; i++) {
        uint8_t raw[400] = {200};
        for (size_t at = 4; at < sizeof raw; at++)
            raw[at] = (uint8_t)(next_random(&seed) % (i % 2 ? 256 : 12));
        struct trace_record like = {.kind = i % 10 ? RECORD_EVENTS : RECORD_PATHS + i / 10 % 2,
                                    .image = 7,
                                    .chunk = {2, .before = 100 + i, .after = 100 + i, 0, ~i}};
        AUTO_FREE struct trace_record *record = trace_record_make(&like, raw, sizeof raw);
        fwrite(record, sizeof *record + record->size, 1, file);
    }
    fclose(file);
    assert_int_equal(assert_nests(), 1);
}

static off_t quota = INT64_MAX;

/* NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name): libc's are reserved. */
ssize_t pwrite(int fd, const void *bytes, size_t size, off_t offset)
{
    if (offset < quota)
        return syscall(SYS_pwrite64, fd, bytes, MIN(size, (size_t)(quota - offset)), offset);
    errno = EDQUOT;
    return -1;
}

/* Writes chunks until the quota is used up. */
static void fill(struct trace_file *file, off_t bytes)
{
    compose(0);
    unlink(path);
    trace_file_open(file, path, (struct trace_head){0});
    quota = bytes;
    do
        trace_file_add(file,
                       trace_record_make(&(struct trace_record){.kind = RECORD_EVENTS}, "e", 1));
    while (trace_file_flush(file) == 0);
    quota = INT64_MAX;
}

TEST(a_file_that_meets_a_quota_gives_room_back)
{
    struct stat status;
    struct trace_file file;
    fill(&file, 10000);
    const struct trace_entry *last = &file.chunks.items[file.chunks.count - 1];
    assert_int_equal(stat(path, &status), 0);
    assert_in_range(status.st_size, 4800, 5000);
    assert_int_equal(status.st_size, last->offset + last->record.size);
    trace_file_close(&file);

    fill(&file, 150);
    assert_true(file.fd < 0 && file.chunks.count == 0 && stat(path, &status) < 0);
    trace_file_close(&file);
}

TEST(the_clock_follows_its_anchors_and_is_tied_to_the_wall_clock_once)
{
    struct node_clock clock = {0};
    const int64_t s = 1000000000;
    node_clock_add(&clock, (struct trace_anchor){10 * s, 5 * s});
    node_clock_add(&clock, (struct trace_anchor){10 * s + 10, 5 * s + 90}); /* too close */
    node_clock_add(&clock, (struct trace_anchor){12 * s, 6 * s});
    node_clock_add(&clock, (struct trace_anchor){16 * s, 7 * s});
    node_clock_tie(&clock, &(struct trace_head){.ticks = 8 * s, START_NS, .use_counter = true});
    const int64_t cases[][2] = {
        {8 * s, 0}, {11 * s, 3 * s / 2}, {14 * s, 5 * s / 2}, {20 * s, 4 * s}};
    for (size_t i = 0; i < LENGTH(cases); i++) {
        struct clock_piece piece = node_clock_piece(&clock, true, (uint64_t)cases[i][0]);
        assert_int_equal(clock_piece_ns(&piece, (uint64_t)cases[i][0]), START_NS + cases[i][1]);
    }
    struct clock_piece plain = node_clock_piece(&clock, false, 0);
    assert_int_equal(clock_piece_ns(&plain, 6 * s), START_NS + 2 * s);
    free(clock.anchors.items);
}

static void free_records(trace_records *sealed)
{
    while (sealed->count > 0)
        free(sealed->items[--sealed->count]);
    free(sealed->items);
}

TEST(a_pool_of_noise_does_no_harm)
{
    uint64_t seed = 3, words = 0;
    AUTO_FREE void *memory = aligned_alloc(64, POOL_MIN_SIZE);
    struct pool pool = pool_at(memset(memory, 0, POOL_MIN_SIZE), POOL_MIN_SIZE);
    for (size_t i = 0; i < (size_t)pool.block_count * POOL_BLOCK_WORDS; i++) {
        uint64_t dice = next_random(&seed);
        enum pool_kind kind = (enum pool_kind)(dice % 500 ? dice % POOL_NEXT : POOL_NEXT);
        pool.words[i] =
            pool_word(kind, (dice >> 20) % (kind == POOL_MESSAGE ? 5 : 14) + 2, dice >> 30);
    }
    for (uint32_t thread = 0; thread < 100; thread++) {
        trace_records sealed = {0};
        pool.strands[thread].head = next_random(&seed) % (2 * POOL_MIN_SIZE);
        pool.strands[thread].places[0].word = (uint32_t)(next_random(&seed) % (POOL_MIN_SIZE / 8));
        struct lane *lane = lane_create(&pool, thread, 1, &sealed);
        words += lane_read(lane, pool.block_count, true);
        lane_release(lane);
        packer_seal(&lane->packer);
        assert_int_equal(lane_unsealed(lane), 0);
        lane_destroy(lane);
        free_records(&sealed);
    }
    assert_true(words > 10000);
}

TEST(ticks_go_on_from_one_era_to_the_next)
{
    AUTO_FREE void *memory = aligned_alloc(64, POOL_MIN_SIZE);
    struct pool pool = pool_at(memset(memory, 0, POOL_MIN_SIZE), POOL_MIN_SIZE);
    const uint64_t turn = UINT64_C(8) << POOL_TICK_BITS;
    const uint64_t stream[] = {pool_word(POOL_ERA, 0, 7), pool_word(POOL_ENTER_CALL, 1, turn - 9),
                               pool_word(POOL_ENTER, 2, turn - 5), pool_word(POOL_ERA, 0, 8),
                               pool_word(POOL_LEAVE, 2, turn + 3)};
    memcpy(pool.words, stream, sizeof stream);
    pool.strands[0].head = sizeof stream;
    trace_records sealed = {0};
    struct lane *lane = lane_create(&pool, 0, 1, &sealed);
    lane_read(lane, 1, true);
    assert_int_equal(lane->packer.chunk.last_ticks, turn - 5);
    lane_release(lane);
    assert_int_equal(lane->packer.chunk.last_ticks, turn + 3);
    lane_destroy(lane);
}

RUN_TESTS(CASE(every_field_of_every_event_comes_back),
          CASE(a_file_that_is_cut_anywhere_still_nests), CASE(chunks_of_noise_do_no_harm),
          CASE(a_file_that_meets_a_quota_gives_room_back),
          CASE(the_clock_follows_its_anchors_and_is_tied_to_the_wall_clock_once),
          CASE(a_pool_of_noise_does_no_harm), CASE(ticks_go_on_from_one_era_to_the_next))
