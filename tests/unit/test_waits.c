/* Waits in cases that a real run cannot be made to produce on demand. */
#include "cli/perfq/waits/waits.h"
#include "tests/unit/memory_trace.h"
#include "tests/unit/unit.h"

#define MS INT64_C(1000000)

static void add_call(struct trace *trace, int rank, int64_t from_ms, int64_t until_ms,
                     struct trace_event inside)
{
    memory_trace_add(trace, rank,
                     (struct trace_event){TRACE_ENTER, inside.routine, .time_ns = from_ms * MS});
    inside.time_ns = (inside.kind == TRACE_RECEIVE ? until_ms : from_ms) * MS;
    memory_trace_add(trace, rank, inside);
    memory_trace_add(trace, rank,
                     (struct trace_event){TRACE_LEAVE, inside.routine, .time_ns = until_ms * MS});
}

static void take(const struct wait *wait, void *ledger)
{
    ledger_add(ledger, wait->key, wait->until_ns - wait->from_ns);
}

/* Rank 0 is in its call from 0 to 200 ms, and rank 1 enters its own at `late_ms`. */
static int64_t wait_ms(enum wait_kind kind, int ranks_per_node, int64_t late_ms)
{
    struct trace_event early = {TRACE_SEND, SEND, .message = {TRACE_WORLD, 1, 1 << 20, .peer = 1}};
    struct trace_event late = {TRACE_RECEIVE, RECV, .message = {TRACE_WORLD, 1, 1 << 20}};
    if (kind == WAIT_COLLECTIVE)
        early = late = (struct trace_event){TRACE_COLLECTIVE, ALLTOALLV,
                                            .collective = {TRACE_WORLD, 1, .root = TRACE_NO_RANK}};
    struct trace *trace = memory_trace(2, ranks_per_node);
    add_call(trace, 0, 0, 200, early);
    add_call(trace, 1, late_ms, late_ms + 1, late);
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

TEST(a_cause_just_after_the_exit_counts_only_on_another_clock)
{
    for (enum wait_kind kind = WAIT_COLLECTIVE; kind <= WAIT_LATE_RECEIVER; kind++) {
        assert_int_equal(wait_ms(kind, 2, 150), 150);
        assert_int_equal(wait_ms(kind, 2, 201), 0);
        assert_int_equal(wait_ms(kind, 1, 201), 200);
        assert_int_equal(wait_ms(kind, 1, 300), 0);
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

RUN_TESTS(CASE(a_cause_just_after_the_exit_counts_only_on_another_clock),
          CASE(too_many_pairs_of_ranks_lose_no_time_and_no_long_wait))
