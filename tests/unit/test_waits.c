/* Waits in cases that a real run cannot be made to produce on demand. */
#include "cli/perfq/waits/waits.h"
#include "tests/unit/memory_trace.h"
#include "tests/unit/unit.h"

#define MS INT64_C(1000000)

static void add_call_ns(struct trace *trace, int rank, int64_t from_ns, int64_t until_ns,
                        struct trace_event inside)
{
    memory_trace_add(trace, rank,
                     (struct trace_event){TRACE_ENTER, inside.routine, .time_ns = from_ns});
    bool is_at_exit = inside.kind == TRACE_RECEIVE || inside.kind == TRACE_COMPLETE;
    inside.time_ns = is_at_exit ? until_ns : from_ns;
    if (inside.kind != TRACE_ENTER)
        memory_trace_add(trace, rank, inside);
    memory_trace_add(trace, rank,
                     (struct trace_event){TRACE_LEAVE, inside.routine, .time_ns = until_ns});
}

static void add_call(struct trace *trace, int rank, int64_t from_ms, int64_t until_ms,
                     struct trace_event inside)
{
    add_call_ns(trace, rank, from_ms * MS, until_ms * MS, inside);
}

static void take(const struct wait *wait, void *ledger)
{
    ledger_add(ledger, wait->key, wait->until_ns - wait->from_ns);
}

/* All waits must be of this kind, and rank 0's for rank 1. It closes the trace. */
static int64_t waited_ms(struct trace *trace, enum wait_kind kind)
{
    struct traced_run run = {trace, trace_contents(trace), replay_create(trace)};
    CLEANUP(ledger_clear) struct ledger ledger = {0};
    waits_find(&run, (struct wait_taker){take, &ledger});
    replay_destroy(run.replay);
    trace_close(trace);
    for (size_t i = 0; i < ledger.rows.count; i++) {
        struct wait_key key = ledger.rows.items[i].key;
        assert_true(key.kind == kind && key.rank == 0 && key.cause_rank == 1);
    }
    return ledger.total_ns / MS;
}

/* Rank 0 is in its call from 0 to 200 ms, and rank 1 enters its own at `late_ms`. */
static int64_t wait_ms(enum wait_kind kind, int ranks_per_node, int64_t late_ms)
{
    struct trace_event early = {TRACE_SEND, SEND, .message = {TRACE_WORLD, 1, 1 << 20, .peer = 1}};
    struct trace_event late = {TRACE_RECEIVE, RECV,
                               .message = {TRACE_WORLD, 1, 1 << 20, .peer = 0}};
    if (kind == WAIT_COLLECTIVE)
        early = late = (struct trace_event){TRACE_COLLECTIVE, ALLTOALLV,
                                            .collective = {TRACE_WORLD, 1, .root = TRACE_NO_RANK}};
    struct trace *trace = memory_trace(2, ranks_per_node);
    add_call(trace, 0, 0, 200, early);
    add_call(trace, 1, late_ms, late_ms + 1, late);
    return waited_ms(trace, kind);
}

TEST(a_cause_just_after_the_exit_counts_only_on_another_clock)
{
    for (enum wait_kind kind = WAIT_COLLECTIVE; kind <= WAIT_LATE_RECEIVER; kind++) {
        assert_int_equal(wait_ms(kind, 2, 150), 150);
        assert_int_equal(wait_ms(kind, 2, 201), 0);
        assert_int_equal(wait_ms(kind, 1, 201), 200);
        assert_int_equal(wait_ms(kind, 1, 300), 0);
    }
}

/* Both start at 1 ms. Rank 1 then stays out of MPI until `back_ms`, and first makes other calls. */
static int64_t absence_ms(enum wait_kind kind, uint64_t bytes, int64_t back_ms)
{
    struct trace_event starts[2], ends[2];
    for (int rank = 0; rank < 2; rank++) {
        struct trace_message message = {TRACE_WORLD, 1, bytes, .request = 1, .peer = !rank};
        bool sends = (kind == WAIT_LATE_SENDER) == rank;
        starts[rank] = (struct trace_event){sends ? TRACE_SEND : TRACE_POST, sends ? SEND : RECV,
                                            .message = message};
        ends[rank] =
            (struct trace_event){sends ? TRACE_COMPLETE : TRACE_RECEIVE, WAIT, .message = message};
        if (kind != WAIT_COLLECTIVE)
            continue;
        starts[rank] = (struct trace_event){
            TRACE_COLLECTIVE, ALLTOALLV, .collective = {TRACE_WORLD, 1, bytes, 1, TRACE_NO_RANK}};
        ends[rank].kind = TRACE_COMPLETE;
    }
    struct trace *trace = memory_trace(2, 2);
    add_call(trace, 0, 1, 2, starts[0]);
    add_call(trace, 0, 10, 215, ends[0]);
    add_call(trace, 1, 1, 2, starts[1]);
    add_call(trace, 1, back_ms, back_ms + 1, (struct trace_event){.routine = TEST_CALL});
    add_call(trace, 1, back_ms + 2, 220, (struct trace_event){.routine = WAIT});
    add_call(trace, 1, 221, 222, ends[1]);
    return waited_ms(trace, kind);
}

TEST(a_rank_that_stays_out_of_mpi_holds_up_only_what_needs_it)
{
    for (enum wait_kind kind = 0; kind < WAIT_KINDS; kind++) {
        assert_int_equal(absence_ms(kind, 1 << 20, 210), 200);
        assert_int_equal(absence_ms(kind, 1 << 20, 50), 0);
        assert_int_equal(absence_ms(kind, 8, 210), kind == WAIT_COLLECTIVE ? 200 : 0);
    }
}

/* Rank 0 polls from 0, is off its core from 5 to 15 ms, and rank 1 sends at 20 ms. */
static int64_t polling_ms(int64_t turn_ns, bool only_probes)
{
    struct trace *trace = memory_trace(2, 2);
    for (int64_t now = 0; now < 20 * MS; now += now == 5 * MS ? 10 * MS : turn_ns)
        add_call_ns(trace, 0, now, now + 100, (struct trace_event){.routine = TEST_CALL});
    add_call_ns(trace, 0, 20 * MS, 20 * MS + 100, (struct trace_event){.routine = TEST_CALL});
    add_call_ns(
        trace, 0, 20 * MS + 200, 21 * MS,
        (struct trace_event){TRACE_RECEIVE, only_probes ? RECV : TEST_CALL,
                             .message = {TRACE_WORLD, 1, .request = !only_probes, .peer = 1}});
    add_call(trace, 1, 20, 20,
             (struct trace_event){TRACE_SEND, SEND, .message = {TRACE_WORLD, 1, .peer = 0}});
    return waited_ms(trace, WAIT_LATE_SENDER);
}

TEST(a_loop_of_polls_is_a_wait_unless_it_works_between_them)
{
    for (int only_probes = 0; only_probes < 2; only_probes++) {
        assert_int_equal(polling_ms(1000, only_probes), 20);
        assert_int_equal(polling_ms(10000, only_probes), 0);
    }
}

TEST(too_many_pairs_of_ranks_lose_no_time_and_no_long_wait)
{
    CLEANUP(ledger_clear) struct ledger ledger = {0};
    for (int i = 0; i < 512 * 512; i++)
        ledger_add(&ledger, (struct wait_key){.rank = i % 512, .cause_rank = i / 512}, 1);
    ledger_add(&ledger, (struct wait_key){.rank = 7, .cause_rank = 600}, MS);
    ledger_sort(&ledger);
    assert_true(ledger.folded > 0 && ledger.rows.count < 150000);
    assert_int_equal(ledger.rows.items[0].key.cause_rank, 600);
    int64_t total_ns = 0;
    for (size_t i = 0; i < ledger.rows.count; i++)
        total_ns += ledger.rows.items[i].total_ns;
    assert_int_equal(total_ns, 512 * 512 + MS);
}

/* It would not end if the members were gone through for each collective. */
TEST(two_traced_ranks_of_a_vast_world_wait_only_for_each_other)
{
    const int world = 1 << 22, rounds = 100000;
    AUTO_FREE int32_t *members = must_calloc(world, sizeof *members);
    for (int rank = 0; rank < world; rank++)
        members[rank] = rank;
    struct trace *trace = memory_trace(2, 2);
    trace->world = (struct trace_comm){TRACE_WORLD, world, 0, members};
    for (int64_t round = 0; round < rounds; round++) {
        struct trace_event call = {TRACE_COLLECTIVE, ALLTOALLV,
                                   .collective = {TRACE_WORLD, round + 1, .root = TRACE_NO_RANK}};
        add_call(trace, 0, 5 * round, 5 * round + 4, call);
        add_call(trace, 1, 5 * round + 3, 5 * round + 4, call);
    }
    assert_int_equal(waited_ms(trace, WAIT_COLLECTIVE), 3 * rounds);
}

RUN_TESTS(CASE(two_traced_ranks_of_a_vast_world_wait_only_for_each_other),
          CASE(a_cause_just_after_the_exit_counts_only_on_another_clock),
          CASE(a_rank_that_stays_out_of_mpi_holds_up_only_what_needs_it),
          CASE(a_loop_of_polls_is_a_wait_unless_it_works_between_them),
          CASE(too_many_pairs_of_ranks_lose_no_time_and_no_long_wait))
