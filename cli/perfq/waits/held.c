#include "cli/perfq/waits/held.h"

#include <sys/param.h>

/* Clocks of two nodes are never quite aligned, so a cause may seem to come just after the exit that
 * it led to. It still counts within this part of the call's duration. */
#define SLACK_DIVISOR 16

struct held_call *held_by_strand(struct stage *stage, size_t strand)
{
    struct open_call *open = &stage->calls[strand];
    if (!open->held && open->is_open && stage->roles[open->entry.routine] != ROLE_POLL) {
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

/* Each kind gets the time from where the one before it ended, so no moment is counted twice. */
static void settle(const struct stage *stage, struct held_call *call)
{
    const struct trace_strand *strands = stage->contents->strands;
    if (!call->has_received)
        held_offer(stage, call, WAIT_LATE_RECEIVER, call->causes[WAIT_DOUBTFUL]);
    struct wait wait = {.from_ns = call->entry.time_ns};
    for (int kind = 0; kind < (call->is_unclear ? WAIT_LATE_RECEIVER : WAIT_KINDS); kind++) {
        const struct cause *cause = &call->causes[kind];
        wait.until_ns = MIN(cause->time_ns, call->exit_ns);
        if (wait.until_ns <= wait.from_ns)
            continue;
        wait.key =
            (struct wait_key){kind, strands[call->entry.strand].rank, (int)call->entry.routine,
                              strands[cause->strand].rank, (int)cause->routine};
        stage->taker.take(&wait, stage->taker.context);
        wait.from_ns = wait.until_ns;
    }
}

void held_release(struct stage *stage, struct held_call *call)
{
    if (!call || --call->references > 0)
        return;
    settle(stage, call);
    free(call);
}
