#include <inttypes.h>
#include <stdio.h>

#include "cli/perfq/headline.h"
#include "cli/perfq/report.h"
#include "cli/perfq/sorter.h"
#include "cli/perfq/traced_run.h"

enum {
    TIME,
    RANK,
    THREAD,
    EVENT,
    NAME,
    PEER,
    TAG,
    BYTES,
    DROPPED,
    COUNTS,
    CUT,
    SITE,
    GROUP,
    COMM,
    ORDINAL,
    REQUEST,
    COLUMN_TOTAL
};

static const struct column columns[COLUMN_TOTAL] = {
    [TIME] = {"time_s", "Time (s)", COLUMN_SECONDS, IN_ALL},
    [RANK] = {"rank", "Rank", COLUMN_ID, IN_ALL},
    [THREAD] = {"thread", "Thread", COLUMN_ID, IN_ALL | SPARE},
    [EVENT] = {"event", "Event", COLUMN_TEXT, IN_ALL},
    [NAME] = {"name", "Routine", COLUMN_TEXT, IN_ALL},
    [PEER] = {"peer", "Peer", COLUMN_ID, IN_ALL | IF_ANY},
    [TAG] = {"tag", "Tag", COLUMN_ID, IN_ALL | IF_ANY | SPARE},
    [BYTES] = {"bytes", "Size", COLUMN_BYTES, IN_ALL | IF_ANY},
    [DROPPED] = {"dropped", "Dropped", COLUMN_COUNT, IN_ALL | IF_ANY},
    [COUNTS] = {"counts", "Counts", COLUMN_TEXT, IN_ALL | IF_ANY},
    [CUT] = {"cut", "", COLUMN_MARK, IN_ALL | IF_ANY},
    [SITE] = {"site", "Site", COLUMN_TEXT, IN_ALL | IF_ANY | SPARE},
    [GROUP] = {"group", "Group", COLUMN_TEXT, IN_DATA},
    [COMM] = {"comm", "Communicator", COLUMN_TEXT, IN_DATA},
    [ORDINAL] = {"ordinal", "Ordinal", COLUMN_ID, IN_DATA},
    [REQUEST] = {"request", "Request", COLUMN_ID, IN_DATA},
};

static const struct listing listing = {
    .columns = COLUMNS(columns),
    .mark = "~ marks where the trace has only a part of a call.",
    .if_empty = "The trace has no events there.",
};

static const char *const event_names[] = {
    [TRACE_ENTER] = "enter",       [TRACE_LEAVE] = "leave",           [TRACE_SEND] = "send",
    [TRACE_POST] = "post",         [TRACE_COLLECTIVE] = "collective", [TRACE_RECEIVE] = "receive",
    [TRACE_COMPLETE] = "complete", [TRACE_COUNTS] = "counts",         [TRACE_GAP] = "gap",
};

static struct cell unless_zero(uint64_t value)
{
    return value ? cell_integer((int64_t)value) : cell_missing();
}

static void fill_message(struct cell *cells, const struct trace_event *event, struct spelling *comm)
{
    const struct trace_message *message = &event->message;
    cells[REQUEST] = unless_zero(message->request);
    if (event->kind == TRACE_POST || event->kind == TRACE_COMPLETE)
        return;
    int peer = event->kind == TRACE_COLLECTIVE ? event->collective.root : message->peer;
    if (peer >= 0)
        cells[PEER] = cell_integer(peer);
    if (event->kind != TRACE_COLLECTIVE)
        cells[TAG] = cell_integer(message->tag);
    snprintf(comm->text, sizeof comm->text, "%" PRIx64, message->comm);
    cells[COMM] = cell_text(message->comm == TRACE_WORLD ? "world" : comm->text);
    cells[BYTES] = cell_integer((int64_t)message->bytes);
    cells[ORDINAL] = unless_zero(message->ordinal);
}

static char *spell_counts(const struct trace_contents *contents, const int64_t *counts)
{
    AUTO_TEXTS struct texts known = {0};
    for (size_t i = 0; i < contents->counter_count; i++) {
        if (counts[i] != TRACE_NO_COUNT)
            texts_add(&known, "%s=%" PRId64, contents->counters[i], counts[i]);
    }
    return texts_join(&known, " ", SIZE_MAX);
}

static bool add_row(struct sorter *sorter, const struct trace_contents *contents,
                    const struct trace_strand *strand, const struct trace_event *event)
{
    const struct trace_routine *routine = &contents->routines[event->routine];
    struct cell cells[COLUMN_TOTAL] = {
        [TIME] = cell_real((double)event->time_ns / 1e9),
        [RANK] = cell_integer(strand->rank),
        [THREAD] = cell_integer(strand->thread),
        [EVENT] = cell_text(event_names[event->kind]),
        [NAME] = cell_text(routine->name),
        [CUT] = cell_integer(event->kind <= TRACE_LEAVE && event->is_cut),
        [SITE] = cell_text(routine->site),
        [GROUP] = cell_text(routine->group),
    };
    /* A table would round away what tells events apart. */
    struct spelling comm, time;
    const struct options *options = &sorter->lister.request->options;
    if (options->format == FORMAT_TABLE && !options->sort) {
        snprintf(time.text, sizeof time.text, "%.9f", cells[TIME].real);
        cells[TIME] = cell_text(time.text);
    }
    AUTO_FREE char *counts =
        event->kind == TRACE_COUNTS ? spell_counts(contents, event->counts) : NULL;
    if (event->kind == TRACE_GAP) {
        cells[DROPPED] = cell_integer((int64_t)event->dropped);
        cells[NAME] = cells[SITE] = cells[GROUP] = cell_missing(); /* nothing is open in a gap */
    } else if (event->kind == TRACE_COUNTS) {
        cells[COUNTS] = cell_text(counts);
    } else if (event->kind > TRACE_LEAVE) {
        fill_message(cells, event, &comm);
    }
    return sorter_add(sorter, cells);
}

static int print(struct request *request)
{
    struct window window;
    AUTO_SORTER struct sorter sorter = {0};
    AUTO_TRACED_RUN struct traced_run run = {0};
    if (window_read(&window, request, request->options.to) < 0 ||
        sorter_init(&sorter, request, &listing) < 0 || traced_run_open(&run, request) < 0)
        return -1;
    if (request->options.format == FORMAT_TABLE)
        headline_print(request);
    for (struct replay_event next;
         replay_next(run.replay, &next) && next.event.time_ns <= window.until_ns;) {
        const struct trace_strand *strand = &run.contents->strands[next.strand];
        if (next.event.time_ns >= window.from_ns && request_selects(request, strand->rank) &&
            !add_row(&sorter, run.contents, strand, &next.event))
            break;
    }
    return sorter_finish(&sorter);
}

const struct report report_trace = {
    .name = "trace",
    .purpose = "The events of a trace, in the order of time",
    .help = "It needs a run with perfd-wrap --trace. Times are seconds from the trace's\n"
            "start. A collective's peer is its root.\n\n"
            "  --from TIME       A window, such as --from 0.5 --until 0.6\n"
            "  --until TIME      (or --to)\n\n"
            "Examples:\n"
            "  perfq trace --rank 3 --from 12.5 --limit 100\n"
            "  perfq trace --format csv > events.csv\n",
    .options = OPTIONS_OF_RUN | OPTIONS_OF_ROWS | OPTIONS_OF_WINDOW,
    .print = print,
};
