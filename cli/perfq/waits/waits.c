#include "cli/perfq/waits/waits.h"

#include "cli/perfq/waits/collectives.h"
#include "cli/perfq/waits/messages.h"

/* A loop of polls is a wait if it does nothing else. The system interrupts any loop now and then.
 */
#define LONGEST_TURN_NS 2000
#define LONGEST_PAUSE_NS 100000000
#define POLLS_PER_PAUSE 256

/* It is a collective in all but its arguments, and the last imbalance of a run shows in it. */
static const struct trace_collective finalize = {
    .comm = TRACE_WORLD, .ordinal = UINT64_MAX, .root = TRACE_NO_RANK};

struct search {
    struct stage stage;
    struct messages *messages;
    struct collectives *collectives;
    struct waits_outcome outcome;
};

/* NULL in a call such as MPI_Comm_rank, which moves no message. */
static struct presence *presence_in(const struct stage *stage, struct cause entry)
{
    return stage->roles[entry.routine] == ROLE_OTHER_MPI
               ? NULL
               : stage_presence(stage, stage->contents->strands[entry.strand].rank);
}

static void leave(struct search *search, size_t strand, int64_t time_ns)
{
    struct open_call *call = &search->stage.calls[strand];
    if (!call->is_open)
        return;
    collectives_leave(search->collectives, strand);
    if (search->stage.roles[call->entry.routine] == ROLE_PROBE)
        messages_take_probe(search->messages, call->entry, time_ns);
    if (call->receiver)
        held_offer_absence(call->held, WAIT_LATE_RECEIVER, TAKE(call->receiver)->absence);
    if (call->held) {
        call->held->exit_ns = time_ns;
        call->polls = 0;
    }
    held_release(&search->stage, TAKE(call->held));
    call->is_open = false;
    call->last_exit_ns = time_ns;
    struct presence *presence = presence_in(&search->stage, call->entry);
    if (presence) {
        presence->threads_inside--;
        presence->last_exit_ns = time_ns;
    }
}

static void come_back(struct search *search, struct cause entry)
{
    struct presence *presence = presence_in(&search->stage, entry);
    if (presence && presence->threads_inside++ == 0 &&
        absence_note(&presence->absence, (struct absence){presence->last_exit_ns, entry}))
        collectives_resume(search->collectives, presence);
}

static bool goes_on_polling(struct open_call *call, int64_t time_ns)
{
    int64_t outside_ns = time_ns - call->last_exit_ns;
    return outside_ns <= LONGEST_TURN_NS ||
           (outside_ns <= LONGEST_PAUSE_NS && ++call->pauses <= call->polls / POLLS_PER_PAUSE);
}

static void enter(struct search *search, size_t strand, const struct trace_event *event)
{
    leave(search, strand, event->time_ns); /* a call from a callback ends the wait around it */
    struct open_call *call = &search->stage.calls[strand];
    struct cause entry = {event->time_ns, (uint32_t)strand, event->routine};
    enum role role = search->stage.roles[event->routine];
    come_back(search, entry);
    if (role == ROLE_POLL && call->polls > 0 && goes_on_polling(call, event->time_ns)) {
        entry.time_ns = call->entry.time_ns;
    } else {
        if (call->polls > 1)
            messages_take_probe(search->messages, call->entry, call->last_exit_ns);
        call->polls = call->pauses = 0;
    }
    call->polls += role == ROLE_POLL;
    call->entry = entry;
    call->is_open = true;
    if (role == ROLE_FINALIZE && !event->is_cut)
        collectives_start(search->collectives, strand, event->routine, event->time_ns, &finalize);
}

static void take(struct search *search, const struct replay_event *played)
{
    const struct trace_event *event = &played->event;
    switch (event->kind) {
    case TRACE_ENTER:
        if (search->stage.roles[event->routine] != ROLE_NONE)
            enter(search, played->strand, event);
        break;
    case TRACE_LEAVE:
        if (search->stage.roles[event->routine] != ROLE_NONE)
            leave(search, played->strand, event->time_ns);
        break;
    case TRACE_COLLECTIVE:
        search->outcome.has_traffic = true;
        if (event->collective.ordinal)
            collectives_start(search->collectives, played->strand, event->routine, event->time_ns,
                              &event->collective);
        break;
    case TRACE_COMPLETE:
        collectives_complete(search->collectives, played->strand, event->message.request);
        messages_take(search->messages, played);
        break;
    case TRACE_SEND:
    case TRACE_POST:
    case TRACE_RECEIVE:
        search->outcome.has_traffic = true;
        messages_take(search->messages, played);
        break;
    case TRACE_GAP:
        search->outcome.gaps++;
        search->stage.calls[played->strand].polls = 0;
        break;
    case TRACE_COUNTS:
        break;
    }
}

struct waits_outcome waits_find(const struct traced_run *run, struct wait_taker taker)
{
    AUTO_FREE enum role *roles = roles_of(run->contents);
    AUTO_FREE struct open_call *calls = must_calloc(run->contents->strand_count, sizeof *calls);
    AUTO_FREE struct presence *ranks = must_calloc(run->contents->strand_count, sizeof *ranks);
    struct search search = {.stage = {run->contents, roles, calls, ranks, taker}};
    search.messages = messages_create(&search.stage);
    search.collectives = collectives_create(&search.stage);
    for (struct replay_event played; replay_next(run->replay, &played);)
        take(&search, &played);
    collectives_destroy(search.collectives);
    search.outcome.forgotten = messages_destroy(search.messages);
    return search.outcome;
}
