#include "cli/perfq/export/perfetto_tracks.h"

#include "cli/perfq/render/width.h"

#define SEQUENCE 2 /* 1 is that of Perfetto's own service */
#define STARTS_NAMES 1
#define USES_NAMES 2
#define USUAL_PACKET_BYTES 256

void perfetto_put(FILE *file, Perfetto__Packet *packet)
{
    packet->has_sequence = packet->has_flags = true;
    packet->sequence = SEQUENCE;
    packet->flags = packet->flags ? packet->flags : USES_NAMES;
    Perfetto__Trace trace = PERFETTO__TRACE__INIT;
    trace.n_packets = 1;
    trace.packets = &packet;
    /* An event has only a few numbers, and measuring it would take as long as packing it. */
    uint8_t usual[USUAL_PACKET_BYTES];
    AUTO_FREE uint8_t *large =
        packet->event ? NULL : must_calloc(perfetto__trace__get_packed_size(&trace), 1);
    uint8_t *bytes = large ? large : usual;
    fwrite_unlocked(bytes, 1, perfetto__trace__pack(&trace, bytes), file);
}

enum table {
    CATEGORIES,
    EVENTS,
    DETAILS,
    TEXTS
};

static void put_name(FILE *file, enum table table, uint64_t id, const char *text)
{
    AUTO_FREE char *valid = utf8_valid(text);
    Perfetto__Name name = PERFETTO__NAME__INIT, *list = &name;
    name.id = id;
    name.text = valid;
    Perfetto__Names names = PERFETTO__NAMES__INIT;
    names.categories = names.events = names.details = names.texts = &list;
    names.n_categories = table == CATEGORIES;
    names.n_events = table == EVENTS;
    names.n_details = table == DETAILS;
    names.n_texts = table == TEXTS;
    Perfetto__Packet packet = PERFETTO__PACKET__INIT;
    packet.names = &names;
    perfetto_put(file, &packet);
}

void perfetto_put_names(FILE *file, const struct trace_contents *contents)
{
    static const char *const events[] = {
        [NAME_SEND] = "send",
        [NAME_RECEIVE] = "receive",
        [NAME_COLLECTIVE] = "collective",
        [NAME_DROPPED] = "(events dropped)",
        [NAME_OFF] = "(tracing off)",
    };
    static const char *const details[] = {
        [DETAIL_SITE] = "site",     [DETAIL_PEER] = "peer", [DETAIL_TAG] = "tag",
        [DETAIL_BYTES] = "bytes",   [DETAIL_ROOT] = "root", [DETAIL_RANKS] = "ranks",
        [DETAIL_EVENTS] = "events", [DETAIL_CUT] = "cut",
    };
    Perfetto__Packet first = PERFETTO__PACKET__INIT;
    first.flags = STARTS_NAMES;
    perfetto_put(file, &first);
    for (size_t id = 1; id < LENGTH(events); id++)
        put_name(file, EVENTS, id, events[id]);
    for (size_t id = 1; id < LENGTH(details); id++)
        put_name(file, DETAILS, id, details[id]);
    for (size_t i = 0; i < contents->routine_count; i++) {
        const struct trace_routine *routine = &contents->routines[i];
        put_name(file, EVENTS, NAME_OF_FIRST_ROUTINE + i, routine->name);
        put_name(file, CATEGORIES, i + 1, routine->group);
        if (routine->site)
            put_name(file, TEXTS, i + 1, routine->site);
    }
}

static void put_track(FILE *file, Perfetto__Track *track)
{
    Perfetto__Packet packet = PERFETTO__PACKET__INIT;
    packet.track = track;
    perfetto_put(file, &packet);
}

char *process_name_of_strand(const struct trace_contents *contents, size_t strand)
{
    AUTO_FREE char *node = utf8_valid(contents->nodes[contents->strands[strand].node]);
    return must_format("rank %d (%s)", contents->strands[strand].rank, node);
}

static void put_process(FILE *file, const struct trace_contents *contents, size_t first_strand)
{
    AUTO_FREE char *name = process_name_of_strand(contents, first_strand);
    Perfetto__Process process = PERFETTO__PROCESS__INIT;
    process.pid = pid_of_strand(contents, first_strand);
    process.name = name;
    Perfetto__Track track = PERFETTO__TRACK__INIT;
    track.id = contents->strand_count + track_of_strand(first_strand);
    track.process = &process;
    put_track(file, &track);
}

static void put_thread(FILE *file, const struct trace_contents *contents, size_t strand)
{
    AUTO_FREE char *name = must_format("thread %d", contents->strands[strand].thread);
    Perfetto__Thread thread = PERFETTO__THREAD__INIT;
    thread.pid = pid_of_strand(contents, strand);
    thread.tid = tid_of_strand(contents, strand);
    thread.name = name;
    Perfetto__Track track = PERFETTO__TRACK__INIT;
    track.id = track_of_strand(strand);
    track.thread = &thread;
    put_track(file, &track);
}

void perfetto_put_tracks(FILE *file, const struct excerpt *excerpt)
{
    const struct trace_contents *contents = excerpt->run->contents;
    for (size_t i = 0; i < contents->strand_count; i++) {
        if (!excerpt_has_strand(excerpt, i))
            continue;
        if (is_first_of_rank(contents, i))
            put_process(file, contents, i);
        put_thread(file, contents, i);
    }
}

void perfetto_put_counter_track(FILE *file, const struct trace_contents *contents, size_t strand,
                                size_t counter)
{
    AUTO_FREE char *name = utf8_valid(contents->counters[counter]);
    Perfetto__Counter kind = PERFETTO__COUNTER__INIT;
    Perfetto__Track track = PERFETTO__TRACK__INIT;
    track.id = track_of_counter(contents, strand, counter);
    track.name = name;
    track.has_parent = true;
    track.parent = track_of_strand(strand);
    track.counter = &kind;
    put_track(file, &track);
}
