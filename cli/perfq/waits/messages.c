#include "cli/perfq/waits/messages.h"

#include "sql/trace/replay/lookup.h"

#define MOST_UNDER_WAY PENDING_MOST(18)
#define SMALL_BYTES 256 /* which every library sends without a word from the receiver */
#define RECENT_PROBES 32

/* A message, until it is known both when its receive was posted and which call ended its send. */
struct transfer {
    struct held_call *ended_in;
    struct cause post;
    bool is_posted, is_doubtful;
};

struct request_state {
    uint64_t message;                /* of a send */
    const struct presence *receiver; /* if the send may need one */
    struct cause post;
};

struct probes {
    struct probe {
        struct cause entry;
        int64_t exit_ns;
        bool is_explained;
    } ring[RECENT_PROBES];
    size_t count;
};

struct messages {
    struct stage *stage;
    struct pending transfers; /* by the message's number */
    struct pending requests;
    struct map probes; /* by strand */
};

static void forget_transfer(void *transfer, void *stage)
{
    held_release(stage, ((struct transfer *)transfer)->ended_in);
}

struct messages *messages_create(struct stage *stage)
{
    struct messages messages = {
        .stage = stage,
        .transfers = {.size = sizeof(struct transfer), MOST_UNDER_WAY, forget_transfer, stage},
        .requests = {.size = sizeof(struct request_state), MOST_UNDER_WAY},
    };
    return must_copy(&messages, sizeof messages);
}

uint64_t messages_destroy(struct messages *messages)
{
    uint64_t forgotten = messages->transfers.forgotten + messages->requests.forgotten;
    pending_clear(&messages->transfers);
    pending_clear(&messages->requests);
    MAP_FOREACH (slot, &messages->probes)
        free(slot->value);
    map_clear(&messages->probes);
    free(messages);
    return forgotten;
}

/* MPI_Isendrecv has one request for a send and a receive. */
static uint64_t request_key(const struct messages *messages, const struct replay_event *played,
                            enum trace_kind start)
{
    int rank = messages->stage->contents->strands[played->strand].rank;
    return key_of_request(rank, played->event.message.request * 2 + (start == TRACE_POST));
}

static void drop_transfer(struct messages *messages, struct transfer *transfer)
{
    held_release(messages->stage, transfer->ended_in);
    pending_remove(&messages->transfers, transfer);
}

static void review_transfer(struct messages *messages, struct transfer *transfer)
{
    if (!transfer->ended_in || !transfer->is_posted)
        return;
    held_offer(messages->stage, transfer->ended_in,
               transfer->is_doubtful ? WAIT_DOUBTFUL : WAIT_LATE_RECEIVER, transfer->post);
    drop_transfer(messages, transfer);
}

static void end_send(struct messages *messages, struct transfer *transfer, size_t strand)
{
    transfer->ended_in = held_keep(held_by_strand(messages->stage, strand));
    if (transfer->ended_in)
        review_transfer(messages, transfer);
    else
        drop_transfer(messages, transfer);
}

static void take_send(struct messages *messages, const struct replay_event *played)
{
    const struct trace_message *message = &played->event.message;
    enum role role = messages->stage->roles[played->event.routine];
    const struct presence *receiver = stage_presence(messages->stage, message->peer);
    if (role == ROLE_BUFFERED_SEND || !message->ordinal || !receiver)
        return;
    struct transfer *transfer = pending_get(&messages->transfers, played->message);
    transfer->is_doubtful = message->bytes <= SMALL_BYTES && role != ROLE_SYNCHRONOUS_SEND;
    receiver = transfer->is_doubtful ? NULL : receiver;
    if (!message->request) {
        messages->stage->calls[played->strand].receiver = receiver;
        end_send(messages, transfer, played->strand);
        return;
    }
    struct request_state *request =
        pending_get(&messages->requests, request_key(messages, played, TRACE_SEND));
    request->message = played->message;
    request->receiver = receiver;
}

static void take_post(struct messages *messages, const struct replay_event *played)
{
    struct request_state *request =
        pending_get(&messages->requests, request_key(messages, played, TRACE_POST));
    request->post =
        (struct cause){played->event.time_ns, (uint32_t)played->strand, played->event.routine};
}

static bool end_request(struct messages *messages, const struct replay_event *played,
                        enum trace_kind start, struct request_state *state)
{
    struct request_state *request =
        pending_find(&messages->requests, request_key(messages, played, start));
    if (request) {
        *state = *request;
        pending_remove(&messages->requests, request);
    }
    return request;
}

static void take_completion(struct messages *messages, const struct replay_event *played)
{
    struct request_state request;
    if (!end_request(messages, played, TRACE_SEND, &request)) {
        end_request(messages, played, TRACE_POST, &request);
        return;
    }
    if (request.receiver)
        held_offer_absence(held_by_strand(messages->stage, played->strand), WAIT_LATE_RECEIVER,
                           request.receiver->absence);
    struct transfer *transfer = pending_find(&messages->transfers, request.message);
    if (transfer)
        end_send(messages, transfer, played->strand);
}

void messages_take_probe(struct messages *messages, struct cause entry, int64_t exit_ns)
{
    struct probes *probes = map_get(&messages->probes, entry.strand);
    if (!probes)
        probes = must_put(&messages->probes, entry.strand, must_calloc(1, sizeof *probes));
    probes->ring[probes->count++ % RECENT_PROBES] = (struct probe){entry, exit_ns, false};
}

/* A probe found the first message that was sent during it, and whose receive was posted after it.
 */
static void explain_probe(struct messages *messages, struct cause post, struct cause sender)
{
    struct probes *probes = map_get(&messages->probes, post.strand);
    for (size_t back = 1; probes && back <= probes->count && back <= RECENT_PROBES; back++) {
        struct probe *probe = &probes->ring[(probes->count - back) % RECENT_PROBES];
        if (probe->entry.time_ns >= sender.time_ns)
            continue;
        if (probe->is_explained || probe->exit_ns > post.time_ns)
            return;
        struct held_call call = {.entry = probe->entry, probe->exit_ns, .references = 1};
        held_offer(messages->stage, &call, WAIT_LATE_SENDER, sender);
        probe->is_explained = call.causes[WAIT_LATE_SENDER].time_ns > 0;
        if (probe->is_explained)
            held_release(messages->stage, must_copy(&call, sizeof call));
        return;
    }
}

static void take_receive(struct messages *messages, const struct replay_event *played)
{
    struct stage *stage = messages->stage;
    struct request_state request = {.post = stage->calls[played->strand].entry};
    bool is_posted =
        !played->event.message.request || end_request(messages, played, TRACE_POST, &request);
    struct held_call *call = held_by_strand(stage, played->strand);
    if (call) {
        call->has_received = true;
        call->is_unclear |= !played->message;
    }
    if (!played->message)
        return;
    struct cause sender = {played->sender.time_ns, (uint32_t)played->sender.strand,
                           played->sender.routine};
    held_offer(stage, call, WAIT_LATE_SENDER, sender);
    if (played->event.message.bytes > SMALL_BYTES)
        held_offer_absence(call, WAIT_LATE_SENDER,
                           stage_presence(stage, played->event.message.peer)->absence);
    if (is_posted)
        explain_probe(messages, request.post, sender);

    struct transfer *transfer = pending_find(&messages->transfers, played->message);
    if (!transfer)
        return;
    transfer->is_posted = true;
    transfer->post = is_posted ? request.post : (struct cause){0};
    review_transfer(messages, transfer);
}

void messages_take(struct messages *messages, const struct replay_event *played)
{
    if (played->event.kind == TRACE_SEND)
        take_send(messages, played);
    else if (played->event.kind == TRACE_POST)
        take_post(messages, played);
    else if (played->event.kind == TRACE_RECEIVE)
        take_receive(messages, played);
    else
        take_completion(messages, played);
}
