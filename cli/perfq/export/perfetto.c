/* Perfetto draws a flow from the end of one slice to the start of another. So that an arrow runs
 * from the moment of sending to that of arrival, each end of a message is an instant in its call.
 */
#include "cli/perfq/export/perfetto.h"

#include "cli/perfq/export/perfetto_tracks.h"
#include "sql/trace/replay/lookup.h"

#define MOST_DETAILS 3

struct writer {
    struct excerpt *excerpt;
    const struct trace_contents *contents;
    FILE *file;
    int64_t *counts; /* as last written, by strand and counter */
};

struct draft {
    Perfetto__Event event;
    Perfetto__Detail details[MOST_DETAILS], *pointers[MOST_DETAILS];
    uint64_t category, flow;
};

static void begin(struct draft *draft, Perfetto__Event__Type type, uint64_t track, uint64_t name)
{
    draft->event = (Perfetto__Event)PERFETTO__EVENT__INIT;
    draft->event.has_type = draft->event.has_track = true;
    draft->event.type = type;
    draft->event.track = track;
    draft->event.has_name = name != 0;
    draft->event.name = name;
    draft->event.details = draft->pointers;
    draft->event.categories = &draft->category;
    draft->event.flows_out = draft->event.flows_in = &draft->flow;
}

static Perfetto__Detail *add_detail(struct draft *draft, uint64_t name)
{
    size_t place = draft->event.n_details++;
    Perfetto__Detail *detail = draft->pointers[place] = &draft->details[place];
    *detail = (Perfetto__Detail)PERFETTO__DETAIL__INIT;
    detail->has_name = true;
    detail->name = name;
    return detail;
}

static void add_number(struct draft *draft, uint64_t name, int64_t number)
{
    Perfetto__Detail *detail = add_detail(draft, name);
    detail->has_number = true;
    detail->number = number;
}

static void finish(struct writer *writer, struct draft *draft, const struct trace_event *event)
{
    Perfetto__Packet packet = PERFETTO__PACKET__INIT;
    packet.has_time_ns = true;
    packet.time_ns = (uint64_t)event->time_ns;
    packet.event = &draft->event;
    perfetto_put(writer->file, &packet);
}

static void draft_entry(struct draft *draft, const struct writer *writer, uint64_t track,
                        const struct trace_event *event)
{
    begin(draft, PERFETTO__EVENT__TYPE__BEGIN, track, NAME_OF_FIRST_ROUTINE + event->routine);
    draft->event.n_categories = 1;
    draft->category = event->routine + 1;
    if (writer->contents->routines[event->routine].site) {
        Perfetto__Detail *site = add_detail(draft, DETAIL_SITE);
        site->has_text = true;
        site->text = event->routine + 1;
    }
}

static void draft_message(struct draft *draft, const struct writer *writer,
                          const struct replay_event *played)
{
    const struct trace_message *message = &played->event.message;
    bool is_send = played->event.kind == TRACE_SEND;
    begin(draft, PERFETTO__EVENT__TYPE__INSTANT, track_of_strand(played->strand),
          is_send ? NAME_SEND : NAME_RECEIVE);
    if (message->peer != TRACE_NO_RANK)
        add_number(draft, DETAIL_PEER, message->peer);
    add_number(draft, DETAIL_TAG, message->tag);
    add_number(draft, DETAIL_BYTES, (int64_t)message->bytes);
    draft->flow = played->message;
    draft->event.n_flows_out = is_send;
    draft->event.n_flows_in = !is_send && excerpt_has_send(writer->excerpt, played);
}

static void draft_collective(struct draft *draft, const struct writer *writer, uint64_t track,
                             const struct trace_collective *collective)
{
    const struct trace_comm *comm = lookup_comm(writer->contents, collective->comm);
    begin(draft, PERFETTO__EVENT__TYPE__INSTANT, track, NAME_COLLECTIVE);
    add_number(draft, DETAIL_BYTES, (int64_t)collective->bytes);
    if (comm)
        add_number(draft, DETAIL_RANKS, comm->size);
    if (collective->root != TRACE_NO_RANK)
        add_number(draft, DETAIL_ROOT, collective->root);
}

static void put_counts(struct writer *writer, const struct replay_event *played)
{
    const struct trace_contents *contents = writer->contents;
    int64_t *written = &writer->counts[played->strand * contents->counter_count];
    for (size_t i = 0; i < contents->counter_count; i++) {
        int64_t count = played->event.counts[i];
        if (count == TRACE_NO_COUNT || count == written[i])
            continue;
        if (written[i] == TRACE_NO_COUNT)
            perfetto_put_counter_track(writer->file, contents, played->strand, i);
        struct draft draft;
        begin(&draft, PERFETTO__EVENT__TYPE__COUNTER, track_of_counter(contents, played->strand, i),
              0);
        draft.event.has_count = true;
        draft.event.count = written[i] = count;
        finish(writer, &draft, &played->event);
    }
}

static void take(const struct replay_event *played, void *context)
{
    struct writer *writer = context;
    const struct trace_event *event = &played->event;
    uint64_t track = track_of_strand(played->strand);
    struct draft draft;
    switch (event->kind) {
    case TRACE_ENTER:
    case TRACE_LEAVE:
        if (event->kind == TRACE_ENTER)
            draft_entry(&draft, writer, track, event);
        else
            begin(&draft, PERFETTO__EVENT__TYPE__END, track, 0);
        if (event->is_cut)
            add_number(&draft, DETAIL_CUT, 1);
        break;
    case TRACE_SEND:
    case TRACE_RECEIVE:
        draft_message(&draft, writer, played);
        break;
    case TRACE_COLLECTIVE:
        draft_collective(&draft, writer, track, &event->collective);
        break;
    case TRACE_GAP:
        begin(&draft, PERFETTO__EVENT__TYPE__INSTANT, track,
              event->dropped ? NAME_DROPPED : NAME_OFF);
        if (event->dropped)
            add_number(&draft, DETAIL_EVENTS, (int64_t)event->dropped);
        break;
    case TRACE_COUNTS:
        put_counts(writer, played);
        return;
    default:
        return;
    }
    finish(writer, &draft, event);
}

int perfetto_write(struct excerpt *excerpt, FILE *file)
{
    const struct trace_contents *contents = excerpt->run->contents;
    size_t tracks = contents->strand_count * contents->counter_count;
    AUTO_FREE int64_t *counts = must_calloc(tracks, sizeof *counts);
    for (size_t i = 0; i < tracks; i++)
        counts[i] = TRACE_NO_COUNT;
    struct writer writer = {excerpt, contents, file, counts};
    perfetto_put_names(file, contents);
    perfetto_put_tracks(file, excerpt);
    return excerpt_play(excerpt, file, take, &writer);
}
