/* Simulated jobs, whose true times are known, recorded by clocks that are wrong. */
#include <math.h>
#include <sys/param.h>

#include "sql/trace/replay/pending.h"
#include "sql/trace/replay/replay.h"
#include "tests/unit/memory_trace.h"
#include "tests/unit/unit.h"

#define US INT64_C(1000)
#define MS INT64_C(1000000)
#define SECOND INT64_C(1000000000)
#define EPOCH (1700000000 * SECOND)
#define LATENCY (2 * US)

struct world {
    struct trace *trace;
    int ranks;
    uint64_t seed;
    int64_t now[MOST_RANKS]; /* true time */
    ARRAY(int64_t) truth[MOST_RANKS];
    struct {
        int64_t offset, wander; /* the second swings once a second */
        double drift;
    } clocks[MOST_RANKS];
    uint64_t ordinals[MOST_RANKS][MOST_RANKS], barriers, messages, matchable;
    double most_drift;
    bool is_off[MOST_RANKS];
};

static int64_t up_to(struct world *world, int64_t limit)
{
    return (int64_t)(next_random(&world->seed) % (uint64_t)limit);
}

static struct world *new_world(uint64_t seed, int ranks, int ranks_per_node)
{
    struct world *world = must_calloc(1, sizeof *world);
    world->trace = memory_trace(ranks, ranks_per_node);
    world->ranks = ranks;
    world->seed = hash_spread(seed);
    return world;
}

static void end_world(struct world *world)
{
    assert_int_equal(world->trace->open_cursors, 0);
    for (int rank = 0; rank < world->ranks; rank++)
        free(world->truth[rank].items);
    trace_close(world->trace);
    free(world);
}

static void record(struct world *world, int rank, struct trace_event event)
{
    size_t node = world->trace->strands[rank].node;
    double now = (double)world->now[rank];
    if (world->is_off[rank])
        return;
    event.time_ns = EPOCH + world->now[rank] + world->clocks[node].offset +
                    llround(now * world->clocks[node].drift +
                            (double)world->clocks[node].wander * sin(2 * M_PI * now / SECOND));
    memory_trace_add(world->trace, rank, event);
    *array_push(&world->truth[rank]) = world->now[rank];
}

static void mark(struct world *world, int rank, enum trace_kind kind, uint32_t routine)
{
    record(world, rank, (struct trace_event){.kind = kind, .routine = routine});
}

static void work(struct world *world, int rank, int64_t ns)
{
    mark(world, rank, TRACE_COUNTS, WORK);
    mark(world, rank, TRACE_ENTER, WORK);
    world->now[rank] += ns;
    mark(world, rank, TRACE_LEAVE, WORK);
}

/* Its size is its number, by which a test knows it again. */
static void message(struct world *world, int from, int to)
{
    struct trace_event event = {TRACE_SEND, SEND, .message = {.comm = TRACE_WORLD, .peer = to}};
    event.message.ordinal = ++world->ordinals[from][to];
    event.message.bytes = ++world->messages;
    world->matchable += !world->is_off[from] && !world->is_off[to];
    int64_t arrival = world->now[from] + LATENCY + up_to(world, 3 * LATENCY);
    mark(world, from, TRACE_ENTER, SEND);
    record(world, from, event);
    world->now[from] += 200;
    mark(world, from, TRACE_LEAVE, SEND);

    mark(world, to, TRACE_ENTER, RECV);
    world->now[to] = MAX(world->now[to] + 200, arrival);
    event.message.peer = from;
    record(world, to, (struct trace_event){TRACE_RECEIVE, RECV, .message = event.message});
    mark(world, to, TRACE_LEAVE, RECV);
}

static void all_meet(struct world *world, uint32_t routine)
{
    struct trace_collective barrier = {TRACE_WORLD, ++world->barriers, .root = TRACE_NO_RANK};
    int64_t last = 0;
    for (int rank = 0; rank < world->ranks; rank++) {
        mark(world, rank, TRACE_ENTER, routine);
        if (routine == BARRIER)
            record(world, rank,
                   (struct trace_event){TRACE_COLLECTIVE, BARRIER, .collective = barrier});
        last = MAX(last, world->now[rank]);
    }
    for (int rank = 0; rank < world->ranks; rank++) {
        world->now[rank] = last + LATENCY + up_to(world, 3 * LATENCY);
        mark(world, rank, TRACE_LEAVE, routine);
    }
}

static void random_traffic(struct world *world, int steps, int64_t work_ns, bool has_gaps)
{
    for (int step = 0; step < steps; step++) {
        int from = (int)up_to(world, world->ranks), to = (int)up_to(world, world->ranks);
        work(world, from, up_to(world, work_ns));
        message(world, from, to);
        if (up_to(world, 200) == 0)
            all_meet(world, BARRIER);
        if (has_gaps && up_to(world, 50) == 0) {
            mark(world, to, TRACE_GAP, WORK);
            world->is_off[to] = !world->is_off[to];
        }
    }
}

static void scatter_clocks(struct world *world, int64_t offset, double drift)
{
    world->most_drift = drift;
    for (size_t node = 0; node < MOST_RANKS; node++) {
        world->clocks[node].offset = up_to(world, 2 * offset) - offset;
        world->clocks[node].drift = drift * (double)(up_to(world, 2001) - 1000) / 1000;
    }
}

struct verdict {
    uint64_t matched;
    int64_t flight_error_ns;   /* the worst, against the true time from send to receive */
    int64_t duration_error_ns; /* the same for the time between a strand's events */
    struct replay_tally tally;
};

struct sent {
    uint64_t message;
    int64_t time_ns, truth_ns;
};

/* No trace can tell the drift that all of its clocks share. */
static int64_t error_of(const struct world *world, int64_t span_ns, int64_t true_span_ns)
{
    return llabs(span_ns - true_span_ns) - llround(world->most_drift * (double)true_span_ns);
}

static void check_message(const struct world *world, struct verdict *verdict, struct sent *sends,
                          const struct replay_event *played, int64_t truth_ns)
{
    struct sent *send = &sends[played->event.message.bytes];
    if (played->event.kind == TRACE_SEND) {
        assert_true(played->message);
        *send = (struct sent){played->message, played->event.time_ns, truth_ns};
    } else if (played->message) {
        assert_int_equal(played->message, send->message);
        assert_int_equal(played->sender.time_ns, send->time_ns);
        assert_int_equal(played->sender.strand, played->event.message.peer);
        int64_t error =
            error_of(world, played->event.time_ns - send->time_ns, truth_ns - send->truth_ns);
        verdict->flight_error_ns = MAX(verdict->flight_error_ns, error);
        verdict->matched++;
    }
}

/* Checks what holds for any trace. Each strand by itself must have the same times. */
static struct verdict play(struct world *world)
{
    struct replay *replay = replay_create(world->trace), *other = replay_create(world->trace);
    struct replay_event played;
    for (int i = 0; i < 100 && replay_next(replay, &played);)
        i++;
    replay_rewind(replay);
    struct replay_solo *solos[MOST_RANKS] = {0};
    for (int rank = 0; rank < world->ranks; rank++)
        solos[rank] = replay_solo_open(other, (size_t)rank);

    AUTO_FREE struct sent *sends = must_calloc(world->messages + 1, sizeof *sends);
    struct verdict verdict = {0};
    size_t counts[MOST_RANKS] = {0};
    int64_t now = 0, lasts[MOST_RANKS] = {0};
    for (bool is_first = true; replay_next(replay, &played); is_first = false) {
        size_t place = counts[played.strand]++;
        assert_true(is_first ? played.event.time_ns == 0 : played.event.time_ns >= now);
        now = played.event.time_ns;
        struct trace_event alone;
        assert_true(replay_solo_next(solos[played.strand], &alone));
        assert_true(alone.time_ns == now && alone.kind == played.event.kind);
        const int64_t *truth = &world->truth[played.strand].items[place];
        int64_t error = place ? error_of(world, now - lasts[played.strand], *truth - truth[-1]) : 0;
        verdict.duration_error_ns = MAX(verdict.duration_error_ns, error);
        lasts[played.strand] = now;
        if (alone.kind == TRACE_COUNTS)
            assert_int_equal(played.event.counts[0], place);
        if (alone.kind == TRACE_SEND || alone.kind == TRACE_RECEIVE)
            check_message(world, &verdict, sends, &played, *truth);
    }
    for (int rank = 0; rank < world->ranks; rank++) {
        assert_int_equal(counts[rank], world->truth[rank].count);
        replay_solo_close(solos[rank]);
    }
    verdict.tally = replay_tally(replay);
    replay_destroy(replay);
    replay_destroy(other);
    return verdict;
}

static void assert_aligned(struct world *world, int64_t flight_ns, int64_t duration_ns)
{
    struct verdict verdict = play(world);
    assert_int_equal(verdict.matched, world->matchable);
    assert_in_range(verdict.flight_error_ns, 0, flight_ns);
    assert_in_range(verdict.duration_error_ns, 0, duration_ns);
    end_world(world);
}

TEST(clocks_that_agree_are_left_alone)
{
    struct world *world = new_world(1, 8, 2);
    all_meet(world, INIT);
    random_traffic(world, 2000, MS, true);
    assert_aligned(world, 0, 0);
}

TEST(any_offsets_are_taken_out_and_durations_stay_exact)
{
    for (uint64_t seed = 1; seed <= 20; seed++) {
        struct world *world = new_world(seed, 2 + (int)seed % 11, 1 + (int)seed % 3);
        scatter_clocks(world, seed % 2 ? 3600 * SECOND : 300 * US, 0);
        random_traffic(world, 2000, MS, false);
        assert_aligned(world, 4 * LATENCY, 0);
    }
}

/* In 1,000 s such clocks part by 0.1 s. */
TEST(drift_over_a_long_run_is_taken_out)
{
    for (uint64_t seed = 1; seed <= 20; seed++) {
        struct world *world = new_world(seed, 2 + (int)seed % 11, 1 + (int)seed % 3);
        scatter_clocks(world, SECOND, 50e-6);
        all_meet(world, INIT);
        random_traffic(world, 3000, SECOND, false);
        assert_aligned(world, 20 * US, 20 * US);
    }
}

TEST(gaps_and_wandering_clocks_lose_no_message_that_has_both_ends)
{
    for (uint64_t seed = 1; seed <= 20; seed++) {
        struct world *world = new_world(seed, 2 + (int)seed % 11, 1 + (int)seed % 3);
        scatter_clocks(world, 60 * SECOND, 50e-6);
        for (size_t node = 0; node < MOST_RANKS; node++)
            world->clocks[node].wander = up_to(world, 100 * US);
        random_traffic(world, 3000, 10 * MS, true);
        assert_aligned(world, 200 * US, 200 * US);
    }
}

TEST(collectives_alone_align_clocks)
{
    struct world *world = new_world(1, 64, 4);
    scatter_clocks(world, 60 * SECOND, 20e-6);
    for (int step = 0; step < 4000; step++) {
        work(world, (int)up_to(world, 64), up_to(world, 20 * MS));
        all_meet(world, BARRIER);
    }
    struct replay *replay = replay_create(world->trace);
    uint64_t entered = 0, left = 0;
    for (struct replay_event played; replay_next(replay, &played);) {
        entered += played.event.kind == TRACE_COLLECTIVE;
        if (played.event.kind == TRACE_LEAVE && played.event.routine == BARRIER)
            assert_true(left++ / 64 < entered / 64);
    }
    assert_int_equal(left, 64 * 4000);
    replay_destroy(replay);
    end_world(world);
}

TEST(a_receiver_whose_clock_is_ahead_is_found_by_mpi_init)
{
    struct world *world = new_world(1, 2, 1);
    world->clocks[1].offset = 5 * SECOND;
    all_meet(world, INIT);
    for (int i = 0; i < 5; i++) {
        work(world, 0, 200 * MS);
        message(world, 0, 1);
    }
    assert_aligned(world, 4 * LATENCY, 0);
}

TEST(a_pair_that_talks_once_is_heard_among_many_messages)
{
    struct world *world = new_world(1, 3, 1);
    scatter_clocks(world, 3600 * SECOND, 0);
    message(world, 0, 2);
    message(world, 2, 0);
    for (int i = 0; i < 200000; i++)
        message(world, i % 2, !(i % 2));
    assert_aligned(world, 4 * LATENCY, 0);
}

TEST(a_receive_that_is_early_on_one_node_is_put_off)
{
    struct world *world = new_world(1, 2, 2);
    work(world, 0, MS);
    message(world, 0, 1);
    work(world, 1, MS);
    world->trace->strands[1].first_ns -= 50 * US;
    for (size_t i = 0; i < world->trace->events[1].count; i++)
        world->trace->events[1].items[i].time_ns -= 50 * US;
    struct verdict verdict = play(world);
    assert_true(verdict.matched == 1 && verdict.tally.delays == 1);
    assert_in_range(verdict.tally.longest_delay_ns, 40 * US, 50 * US);
    end_world(world);
}

TEST(receives_that_wait_for_each_other_do_not_hang)
{
    struct world *world = new_world(1, 2, 1);
    world->messages = 2;
    for (int rank = 0; rank < 2; rank++) {
        struct trace_message ends = {TRACE_WORLD, 1, .bytes = 1 + (unsigned)!rank, .peer = !rank};
        record(world, rank, (struct trace_event){TRACE_RECEIVE, RECV, .message = ends});
        world->now[rank] += MS;
        ends.bytes = 1 + (unsigned)rank;
        record(world, rank, (struct trace_event){TRACE_SEND, SEND, .message = ends});
    }
    struct verdict verdict = play(world);
    assert_true(verdict.matched == 1 && verdict.tally.unmatched == 1);
    end_world(world);
}

/* As in a damaged trace. The sanitized build also sees any overflow. */
TEST(times_that_are_decades_apart_still_play_in_order)
{
    for (uint64_t seed = 1; seed <= 300; seed++) {
        uint64_t dice = hash_spread(seed), count = 0;
        int ranks = 2 + (int)(seed % 4);
        struct trace *trace = memory_trace(ranks, 1);
        int64_t now[MOST_RANKS] = {0};
        for (uint64_t ordinal = 1; ordinal <= 12; ordinal++) {
            int ends[] = {(int)(next_random(&dice) % ranks), (int)(next_random(&dice) % ranks)};
            for (int side = 0; side < 2; side++, count++) {
                int rank = ends[side];
                uint64_t room = (uint64_t)((INT64_MAX >> 1) - now[rank]) + 1;
                now[rank] += (int64_t)(next_random(&dice) % room >> next_random(&dice) % 4 * 8);
                struct trace_message message = {TRACE_WORLD, ordinal, .peer = ends[!side]};
                memory_trace_add(trace, rank,
                                 (struct trace_event){side ? TRACE_RECEIVE : TRACE_SEND, WORK,
                                                      now[rank], .message = message});
            }
        }
        struct replay *replay = replay_create(trace);
        int64_t latest = 0;
        for (struct replay_event played; replay_next(replay, &played); count--) {
            assert_true(played.event.time_ns >= latest);
            latest = played.event.time_ns;
        }
        assert_int_equal(count, 0);
        replay_destroy(replay);
        trace_close(trace);
    }
}

static void add_up(void *entry, void *sum)
{
    *(int *)sum += *(int *)entry;
}

TEST(a_full_table_forgets_its_oldest_entry)
{
    int forgotten = 0;
    struct pending table = {.size = sizeof(int), .most = 3, add_up, &forgotten};
    for (int key = 1; key <= 4; key *= 2)
        *(int *)pending_get(&table, (uint64_t)key) = key;
    pending_remove(&table, pending_find(&table, 2));
    for (int key = 8; key <= 16; key *= 2)
        *(int *)pending_get(&table, (uint64_t)key) = key;
    assert_true(forgotten == 1 && !pending_find(&table, 1) && pending_find(&table, 4));
    pending_clear(&table);
    assert_int_equal(forgotten, 1 + 4 + 8 + 16);
}

RUN_TESTS(CASE(times_that_are_decades_apart_still_play_in_order),
          CASE(clocks_that_agree_are_left_alone),
          CASE(any_offsets_are_taken_out_and_durations_stay_exact),
          CASE(drift_over_a_long_run_is_taken_out),
          CASE(gaps_and_wandering_clocks_lose_no_message_that_has_both_ends),
          CASE(collectives_alone_align_clocks),
          CASE(a_receiver_whose_clock_is_ahead_is_found_by_mpi_init),
          CASE(a_pair_that_talks_once_is_heard_among_many_messages),
          CASE(a_receive_that_is_early_on_one_node_is_put_off),
          CASE(receives_that_wait_for_each_other_do_not_hang),
          CASE(a_full_table_forgets_its_oldest_entry))
