#include "cli/perfq/waits/held.h"

#include <sys/param.h>

#include "sql/trace/replay/lookup.h"

/* Clocks of two nodes are never quite aligned, so a cause may seem to come just after the exit that
 * it led to. It still counts within this part of the call's duration. */
#define SLACK_DIVISOR 16

struct presence *stage_presence(const struct stage *stage, int rank)
{
    const struct trace_strand *first = lookup_rank(stage->contents, rank);
    return first ? &stage->ranks[first - stage->contents->strands] : NULL;
}

struct held_call *held_by_strand(struct stage *stage, size_t strand)
{
    struct open_call *open = &stage->calls[strand];
    if (!open->held && open->is_open && open->polls != 1) {
        struct held_call call = {.entry = open->entry, .exit_ns = INT64_MAX, .references = 1};
        open->held = must_copy(&call, sizeof call);
    }
    return open->held;
}

struct held_call *held_keep(struct held_call *call)
{
    if (call)
        call->references++;
    return call;
}

void held_offer(const struct stage *stage, struct held_call *call, enum wait_kind kind,
                struct cause cause)
{
    if (!call || cause.time_ns <= call->entry.time_ns)
        return;
    const struct trace_strand *strands = stage->contents->strands;
    int64_t beyond = cause.time_ns - call->exit_ns;
    if (beyond > 0 && (strands[cause.strand].node == strands[call->entry.strand].node ||
                       beyond > (call->exit_ns - call->entry.time_ns) / SLACK_DIVISOR))
        return;
    struct cause *best = &call->causes[kind];
    if (llabs(beyond) < llabs(best->time_ns - call->exit_ns))
        *best = cause;
}

void held_offer_absence(struct held_call *call, enum wait_kind kind, struct absence absence)
{
    /* A loop of polls may have had a pause of its own. */
    if (!call || absence.back.time_ns <= call->absence.back.time_ns ||
        absence.back.strand == call->entry.strand)
        return;
    call->absence = absence;
    call->absence_kind = kind;
}

/* Returns the time up to which the call is explained afterwards. */
static int64_t hand_over(const struct stage *stage, const struct held_call *call,
                         enum wait_kind kind, struct cause cause, int64_t from_ns)
{
    const struct trace_strand *strands = stage->contents->strands;
    struct wait wait = {
        .key = {kind, strands[call->entry.strand].rank, (int)call->entry.routine,
                strands[cause.strand].rank, (int)cause.routine},
        .from_ns = from_ns,
        .until_ns = MIN(cause.time_ns, call->exit_ns),
    };
    if (wait.until_ns <= from_ns)
        return from_ns;
    stage->taker.take(&wait, stage->taker.context);
    return wait.until_ns;
}

/* Each cause gets the time from where the one before it ended, so no moment is counted twice. */
static void settle(const struct stage *stage, struct held_call *call)
{
    if (!call->has_received)
        held_offer(stage, call, WAIT_LATE_RECEIVER, call->causes[WAIT_DOUBTFUL]);
    int64_t from_ns = call->entry.time_ns;
    for (int kind = 0; kind < (call->is_unclear ? WAIT_LATE_RECEIVER : WAIT_KINDS); kind++)
        from_ns = hand_over(stage, call, kind, call->causes[kind], from_ns);
    int64_t away_ns = call->absence.back.time_ns - MAX(call->absence.since_ns, from_ns);
    if (!call->is_unclear && away_ns > (call->exit_ns - from_ns) / 2)
        hand_over(stage, call, call->absence_kind, call->absence.back, from_ns);
}

void held_release(struct stage *stage, struct held_call *call)
{
    if (!call || --call->references > 0)
        return;
    settle(stage, call);
    free(call);
}
