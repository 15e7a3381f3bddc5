/* Users' texts are quoted once, by the JSON library. The rest of an event is a few numbers. */
#include "cli/perfq/export/chrome.h"

#include <inttypes.h>
#include <jansson.h>

#include "cli/perfq/export/perfetto_tracks.h"
#include "cli/perfq/render/width.h"
#include "sql/trace/replay/lookup.h"

struct quoted_routine {
    char *name, *group, *site;
};

struct writer {
    struct excerpt *excerpt;
    const struct trace_contents *contents;
    FILE *file;
    struct quoted_routine *routines;
    char **counters;
    const char *separator; /* ahead of the next event */
};

static char *quote(const char *text)
{
    AUTO_FREE char *valid = utf8_valid(text);
    json_auto_t *string = json_string_nocheck(valid);
    AUTO_FREE char *quoted = json_dumps(string, JSON_ENCODE_ANY);
    return must_strdup(quoted ? quoted : "null");
}

/* The caller adds the rest, and the closing brace. */
static void begin(struct writer *writer, char phase, size_t strand, int64_t time_ns)
{
    fprintf(writer->file, "%s\n{\"ph\":\"%c\",\"pid\":%d,\"tid\":%d,\"ts\":%" PRId64 ".%03d",
            writer->separator, phase, pid_of_strand(writer->contents, strand),
            tid_of_strand(writer->contents, strand), time_ns / 1000, (int)(time_ns % 1000));
    writer->separator = ",";
}

static void begin_instant(struct writer *writer, const struct replay_event *played,
                          const char *name)
{
    begin(writer, 'i', played->strand, played->event.time_ns);
    fprintf(writer->file, ",\"s\":\"t\",\"name\":\"%s\",\"args\":{", name);
}

static void put_entry(struct writer *writer, const struct replay_event *played)
{
    const struct quoted_routine *routine = &writer->routines[played->event.routine];
    begin(writer, 'B', played->strand, played->event.time_ns);
    fprintf(writer->file, ",\"name\":%s,\"cat\":%s,\"args\":{", routine->name, routine->group);
    if (routine->site)
        fprintf(writer->file, "\"site\":%s%s", routine->site, played->event.is_cut ? "," : "");
    fputs(played->event.is_cut ? "\"cut\":1}}" : "}}", writer->file);
}

static void put_message(struct writer *writer, const struct replay_event *played)
{
    const struct trace_message *message = &played->event.message;
    bool is_send = played->event.kind == TRACE_SEND;
    begin_instant(writer, played, is_send ? "send" : "receive");
    if (message->peer != TRACE_NO_RANK)
        fprintf(writer->file, "\"peer\":%d,", message->peer);
    fprintf(writer->file, "\"tag\":%d,\"bytes\":%" PRIu64 "}}", message->tag, message->bytes);
    if (!is_send && !excerpt_has_send(writer->excerpt, played))
        return;
    begin(writer, is_send ? 's' : 'f', played->strand, played->event.time_ns);
    fprintf(writer->file, ",\"name\":\"message\",\"cat\":\"mpi\",\"bp\":\"e\",\"id\":%" PRIu64 "}",
            played->message);
}

static void put_collective(struct writer *writer, const struct replay_event *played)
{
    const struct trace_collective *collective = &played->event.collective;
    const struct trace_comm *comm = lookup_comm(writer->contents, collective->comm);
    begin_instant(writer, played, "collective");
    if (comm)
        fprintf(writer->file, "\"ranks\":%u,", comm->size);
    if (collective->root != TRACE_NO_RANK)
        fprintf(writer->file, "\"root\":%d,", collective->root);
    fprintf(writer->file, "\"bytes\":%" PRIu64 "}}", collective->bytes);
}

static void put_gap(struct writer *writer, const struct replay_event *played)
{
    begin_instant(writer, played, played->event.dropped ? "(events dropped)" : "(tracing off)");
    if (played->event.dropped)
        fprintf(writer->file, "\"events\":%" PRIu64, played->event.dropped);
    fputs("}}", writer->file);
}

/* A counter belongs to a process in this format, so each thread is a series of it. */
static void put_counts(struct writer *writer, const struct replay_event *played)
{
    for (size_t i = 0; i < writer->contents->counter_count; i++) {
        if (played->event.counts[i] == TRACE_NO_COUNT)
            continue;
        begin(writer, 'C', played->strand, played->event.time_ns);
        fprintf(writer->file, ",\"name\":%s,\"args\":{\"thread %d\":%" PRId64 "}}",
                writer->counters[i], writer->contents->strands[played->strand].thread,
                played->event.counts[i]);
    }
}

static void take(const struct replay_event *played, void *context)
{
    struct writer *writer = context;
    switch (played->event.kind) {
    case TRACE_ENTER:
        put_entry(writer, played);
        break;
    case TRACE_LEAVE:
        begin(writer, 'E', played->strand, played->event.time_ns);
        fputs(played->event.is_cut ? ",\"args\":{\"cut\":1}}" : "}", writer->file);
        break;
    case TRACE_SEND:
    case TRACE_RECEIVE:
        put_message(writer, played);
        break;
    case TRACE_COLLECTIVE:
        put_collective(writer, played);
        break;
    case TRACE_GAP:
        put_gap(writer, played);
        break;
    case TRACE_COUNTS:
        put_counts(writer, played);
        break;
    default:
        break;
    }
}

static void put_track(struct writer *writer, size_t strand, const char *kind, const char *name)
{
    AUTO_FREE char *quoted = quote(name);
    begin(writer, 'M', strand, 0);
    fprintf(writer->file, ",\"name\":\"%s_name\",\"args\":{\"name\":%s}}", kind, quoted);
}

static void put_tracks(struct writer *writer)
{
    const struct trace_contents *contents = writer->contents;
    for (size_t i = 0; i < contents->strand_count; i++) {
        if (!excerpt_has_strand(writer->excerpt, i))
            continue;
        AUTO_FREE char *process = process_name_of_strand(contents, i);
        AUTO_FREE char *thread = must_format("thread %d", contents->strands[i].thread);
        if (is_first_of_rank(contents, i))
            put_track(writer, i, "process", process);
        put_track(writer, i, "thread", thread);
    }
}

int chrome_write(struct excerpt *excerpt, FILE *file)
{
    const struct trace_contents *contents = excerpt->run->contents;
    AUTO_FREE struct quoted_routine *routines =
        must_calloc(contents->routine_count, sizeof *routines);
    AUTO_FREE char **counters = must_calloc(contents->counter_count, sizeof *counters);
    for (size_t i = 0; i < contents->routine_count; i++) {
        const struct trace_routine *routine = &contents->routines[i];
        routines[i] = (struct quoted_routine){quote(routine->name), quote(routine->group),
                                              routine->site ? quote(routine->site) : NULL};
    }
    for (size_t i = 0; i < contents->counter_count; i++)
        counters[i] = quote(contents->counters[i]);

    struct writer writer = {excerpt, contents, file, routines, counters, ""};
    fputs("{\"displayTimeUnit\":\"ns\",\"traceEvents\":[", file);
    put_tracks(&writer);
    int result = excerpt_play(excerpt, file, take, &writer);
    fputs("\n]}\n", file);

    for (size_t i = 0; i < contents->routine_count; i++) {
        free(routines[i].name);
        free(routines[i].group);
        free(routines[i].site);
    }
    for (size_t i = 0; i < contents->counter_count; i++)
        free(counters[i]);
    return result;
}
