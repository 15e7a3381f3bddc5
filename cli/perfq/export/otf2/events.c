#include "cli/perfq/export/otf2/events.h"

#include <sys/param.h>

#include "sql/trace/replay/pending.h"

#define MOST_REQUESTS PENDING_MOST(18)

/* OTF2 describes a collective at its end. */
struct operation {
    bool is_open;
    OTF2_CollectiveOp kind;
    OTF2_CommRef comm;
    uint32_t root;
    uint64_t sent, received;
};

struct recorder {
    struct glossary *glossary;
    OTF2_EvtWriter *writer;
    OTF2_AttributeList *attributes;
    int rank;
    OTF2_TimeStamp now;
    struct operation blocking;
    struct pending requests; /* by their ids; the operation is open only for a collective */
    bool is_in_gap, has_counts;
};

/* MPI_Isendrecv has one request for two things, which OTF2 keeps apart. */
static uint64_t id_of(uint64_t request, bool is_receive)
{
    return 2 * request + is_receive;
}

static bool end_request(struct recorder *recorder, uint64_t id, struct operation *operation)
{
    struct operation *open = pending_find(&recorder->requests, id);
    if (open) {
        *operation = *open;
        pending_remove(&recorder->requests, open);
    }
    return open;
}

static void write_entry(struct recorder *recorder, const struct trace_event *event)
{
    const struct region_of_routine *of = &recorder->glossary->regions.of[event->routine];
    if (of->site != OTF2_UNDEFINED_SOURCE_CODE_LOCATION)
        OTF2_AttributeList_AddSourceCodeLocationRef(recorder->attributes, SITE_ATTRIBUTE, of->site);
    OTF2_EvtWriter_Enter(recorder->writer, recorder->attributes, recorder->now, of->region);
}

static void end_blocking(struct recorder *recorder)
{
    struct operation *ended = &recorder->blocking;
    if (ended->is_open)
        OTF2_EvtWriter_MpiCollectiveEnd(recorder->writer, NULL, recorder->now, ended->kind,
                                        ended->comm, ended->root, ended->sent, ended->received);
    ended->is_open = false;
}

/* A receive whose request began in a gap, or in another thread, is written as a blocking one. */
static void write_message(struct recorder *recorder, const struct trace_event *event)
{
    const struct trace_message *message = &event->message;
    bool is_receive = event->kind == TRACE_RECEIVE;
    uint64_t id = id_of(message->request, is_receive);
    bool has_request =
        is_receive ? end_request(recorder, id, &(struct operation){0}) : message->request != 0;
    const struct comm *comm = comms_find(&recorder->glossary->comms, message->comm);
    uint32_t peer = comm ? comm_local_rank(comm, recorder->rank, message->peer) : NO_LOCAL_RANK;
    OTF2_EvtWriter *writer = recorder->writer;
    OTF2_TimeStamp now = recorder->now;
    uint32_t tag = (uint32_t)message->tag;
    if (peer == NO_LOCAL_RANK) {
        recorder->glossary->left_out++;
    } else if (is_receive && has_request) {
        OTF2_EvtWriter_MpiIrecv(writer, NULL, now, peer, comm->number, tag, message->bytes, id);
    } else if (is_receive) {
        OTF2_EvtWriter_MpiRecv(writer, NULL, now, peer, comm->number, tag, message->bytes);
    } else if (has_request) {
        pending_get(&recorder->requests, id);
        OTF2_EvtWriter_MpiIsend(writer, NULL, now, peer, comm->number, tag, message->bytes, id);
    } else {
        OTF2_EvtWriter_MpiSend(writer, NULL, now, peer, comm->number, tag, message->bytes);
    }
}

static void write_post(struct recorder *recorder, uint64_t request)
{
    pending_get(&recorder->requests, id_of(request, true));
    OTF2_EvtWriter_MpiIrecvRequest(recorder->writer, NULL, recorder->now, id_of(request, true));
}

static uint32_t root_of(const struct comm *comm, int rank, int root, bool is_rooted)
{
    if (!is_rooted)
        return OTF2_COLLECTIVE_ROOT_NONE;
    uint32_t local = comm_local_rank(comm, rank, root);
    if (local != NO_LOCAL_RANK || !comm->groups[1])
        return local;
    return root == rank ? OTF2_COLLECTIVE_ROOT_SELF : OTF2_COLLECTIVE_ROOT_THIS_GROUP;
}

static void write_collective(struct recorder *recorder, const struct trace_event *event)
{
    const struct trace_collective *collective = &event->collective;
    struct glossary *glossary = recorder->glossary;
    const struct comm *comm = comms_find(&glossary->comms, collective->comm);
    int kind = glossary->regions.of[event->routine].operation;
    if (!comm || kind < 0)
        return;
    enum role role = glossary->regions.roles[event->routine];
    bool is_root = collective->root == recorder->rank;
    struct operation operation = {
        .is_open = true,
        .kind = (OTF2_CollectiveOp)kind,
        .comm = comm->number,
        .root = root_of(comm, recorder->rank, collective->root,
                        role == ROLE_FROM_ROOT || role == ROLE_TO_ROOT),
        .sent = role != ROLE_FROM_ROOT || is_root ? collective->bytes : 0,
        .received = role != ROLE_TO_ROOT || is_root ? collective->bytes : 0,
    };
    if (collective->request) {
        uint64_t id = id_of(collective->request, false);
        *(struct operation *)pending_get(&recorder->requests, id) = operation;
        OTF2_EvtWriter_NonBlockingCollectiveRequest(recorder->writer, NULL, recorder->now, id);
    } else {
        recorder->blocking = operation;
        OTF2_EvtWriter_MpiCollectiveBegin(recorder->writer, NULL, recorder->now);
    }
}

static void write_completion(struct recorder *recorder, uint64_t request)
{
    struct operation ended;
    uint64_t id = id_of(request, false), receive_id = id_of(request, true);
    if (!end_request(recorder, id, &ended)) {
        if (end_request(recorder, receive_id, &ended))
            OTF2_EvtWriter_MpiRequestCancelled(recorder->writer, NULL, recorder->now, receive_id);
    } else if (ended.is_open) {
        OTF2_EvtWriter_NonBlockingCollectiveComplete(recorder->writer, NULL, recorder->now,
                                                     ended.kind, ended.comm, ended.root, ended.sent,
                                                     ended.received, id);
    } else {
        OTF2_EvtWriter_MpiIsendComplete(recorder->writer, NULL, recorder->now, id);
    }
}

static void set_gap(struct recorder *recorder, bool is_in_gap)
{
    OTF2_EvtWriter_MeasurementOnOff(recorder->writer, NULL, recorder->now,
                                    is_in_gap ? OTF2_MEASUREMENT_OFF : OTF2_MEASUREMENT_ON);
    recorder->is_in_gap = is_in_gap;
    recorder->glossary->has_gaps = true;
}

static void write_event(struct recorder *recorder, const struct trace_event *event)
{
    struct glossary *glossary = recorder->glossary;
    switch (event->kind) {
    case TRACE_ENTER:
        write_entry(recorder, event);
        break;
    case TRACE_LEAVE:
        if (glossary->regions.roles[event->routine] != ROLE_NONE)
            end_blocking(recorder);
        OTF2_EvtWriter_Leave(recorder->writer, NULL, recorder->now,
                             glossary->regions.of[event->routine].region);
        break;
    case TRACE_SEND:
    case TRACE_RECEIVE:
        write_message(recorder, event);
        break;
    case TRACE_POST:
        write_post(recorder, event->message.request);
        break;
    case TRACE_COLLECTIVE:
        write_collective(recorder, event);
        break;
    case TRACE_COMPLETE:
        write_completion(recorder, event->message.request);
        break;
    case TRACE_COUNTS:
        /* Readers take counts for those of the record right behind them. */
        if (glossary->regions.roles[event->routine] != ROLE_NONE)
            end_blocking(recorder);
        metrics_write(&glossary->metrics, recorder->writer, event);
        break;
    case TRACE_GAP:
        break;
    }
}

static void take(const struct replay_event *played, void *context)
{
    struct recorder *recorder = context;
    struct glossary *glossary = recorder->glossary;
    const struct trace_event *event = &played->event;
    recorder->now = (OTF2_TimeStamp)event->time_ns;
    glossary->first_ns = MIN(glossary->first_ns, event->time_ns);
    glossary->last_ns = MAX(glossary->last_ns, event->time_ns);
    if (recorder->is_in_gap != (event->kind == TRACE_GAP))
        set_gap(recorder, !recorder->is_in_gap);
    if (event->kind == TRACE_ENTER || event->kind == TRACE_LEAVE)
        glossary->metrics.is_sparse |= !recorder->has_counts;
    recorder->has_counts = event->kind == TRACE_COUNTS;
    write_event(recorder, event);
}

void events_write(struct glossary *glossary, struct excerpt *excerpt, size_t strand,
                  OTF2_EvtWriter *writer, const struct error *failure)
{
    struct recorder recorder = {
        .glossary = glossary,
        .writer = writer,
        .attributes = OTF2_AttributeList_New(),
        .rank = excerpt->run->contents->strands[strand].rank,
        .requests = {.size = sizeof(struct operation), .most = MOST_REQUESTS},
    };
    struct excerpt_strand progress = {0};
    struct replay_event played = {.strand = strand};
    struct replay_solo *solo = replay_solo_open(excerpt->run->replay, strand);
    while (!*failure->text && excerpt_check(&excerpt->request->error) == 0 && !progress.has_ended &&
           replay_solo_next(solo, &played.event))
        excerpt_cut(excerpt, &progress, &played, take, &recorder);
    replay_solo_close(solo);
    free(progress.open.items);
    pending_clear(&recorder.requests);
    OTF2_AttributeList_Delete(recorder.attributes);
}
