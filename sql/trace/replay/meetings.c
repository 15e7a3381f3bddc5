#include "sql/trace/replay/meetings.h"

#include <sys/param.h>

#include "sql/trace/replay/lookup.h"
#include "sql/trace/replay/roles.h"

#define USUAL_MARKS (1 << 18)
#define MARKS_PER_STRAND 64 /* a collective has two on each */
#define STRATA (1 << 16)

/* A stratum keeps the meetings whose keys end in `level` zeros, so both sides of a message come to
 * the same choice. Only crowded strata are thinned: a pair that seldom talks keeps all. */
struct gatherer {
    struct meetings *meetings;
    const struct trace_contents *contents;
    const struct trace_strand *strand;
    enum role *roles;
    struct pending requests; /* the marks that non-blocking collectives will end with */
    struct mark at_exit;     /* the same for the open call, if it `is_end` */
    size_t most;
    uint32_t counts[STRATA];
    uint8_t levels[STRATA];
};

static bool is_wanted(const struct gatherer *gatherer, const struct mark *mark)
{
    return __builtin_ctzll(mark->key | 1ULL << 62) >= gatherer->levels[mark->stratum];
}

static void thin(struct gatherer *gatherer)
{
    uint32_t largest = 0;
    for (size_t i = 0; i < STRATA; i++)
        largest = MAX(largest, gatherer->counts[i]);
    for (size_t i = 0; i < STRATA; i++)
        gatherer->levels[i] += gatherer->counts[i] > largest / 2;
    struct mark *marks = gatherer->meetings->marks.items;
    size_t kept = 0;
    for (size_t i = 0; i < gatherer->meetings->marks.count; i++) {
        if (is_wanted(gatherer, &marks[i]))
            marks[kept++] = marks[i];
        else
            gatherer->counts[marks[i].stratum]--;
    }
    gatherer->meetings->marks.count = kept;
}

static void add(struct gatherer *gatherer, struct mark mark, int64_t time_ns)
{
    if (!is_wanted(gatherer, &mark))
        return;
    mark.time_ns = time_ns;
    mark.node = (uint32_t)gatherer->strand->node;
    *array_push(&gatherer->meetings->marks) = mark;
    gatherer->counts[mark.stratum]++;
    if (gatherer->meetings->marks.count < gatherer->most)
        return;
    while (gatherer->meetings->marks.count > gatherer->most / 4 * 3)
        thin(gatherer);
}

static void take_message(struct gatherer *gatherer, const struct trace_event *event)
{
    const struct trace_strand *own = gatherer->strand,
                              *peer = lookup_rank(gatherer->contents, event->message.peer);
    if (!peer || peer->node == own->node || !event->message.ordinal)
        return;
    bool is_end = event->kind == TRACE_RECEIVE;
    uint64_t pair =
        is_end ? pending_key(peer->node, own->node) : pending_key(own->node, peer->node);
    struct mark mark = {key_of_message(event, own->rank), .stratum = (uint16_t)pair,
                        .is_end = is_end};
    add(gatherer, mark, event->time_ns);
}

/* A rank that moves no data may be let through at once, and need not be waited for. */
static void take_collective(struct gatherer *gatherer, const struct trace_event *event)
{
    const struct trace_collective *collective = &event->collective;
    const struct trace_comm *comm = lookup_comm(gatherer->contents, collective->comm);
    enum role role = gatherer->roles[event->routine];
    if (!comm || comm->first_size || comm->size < 2 || !collective->ordinal ||
        (role != ROLE_BARRIER && !collective->bytes))
        return;
    bool is_root = collective->root == gatherer->strand->rank,
         is_both = role == ROLE_BARRIER || role == ROLE_ALL_TO_ALL;
    struct mark mark = {key_of_collective(collective),
                        .stratum = (uint16_t)pending_key(comm->id, role)};
    if (!is_wanted(gatherer, &mark))
        return;
    if (is_both || role == ROLE_TO_ROOT || (role == ROLE_FROM_ROOT && is_root))
        add(gatherer, mark, event->time_ns);
    mark.is_end = is_both || role == ROLE_FROM_ROOT || (role == ROLE_TO_ROOT && is_root);
    if (!collective->request)
        gatherer->at_exit = mark;
    else if (mark.is_end)
        *(struct mark *)pending_get(&gatherer->requests, collective->request) = mark;
}

static void take_completion(struct gatherer *gatherer, const struct trace_event *event)
{
    struct mark *mark = pending_find(&gatherer->requests, event->message.request);
    if (!mark)
        return;
    add(gatherer, *mark, event->time_ns);
    pending_remove(&gatherer->requests, mark);
}

static void take_entry_or_exit(struct gatherer *gatherer, const struct trace_event *event)
{
    enum role role = gatherer->roles[event->routine];
    if (event->kind == TRACE_LEAVE && role != ROLE_NONE) {
        if (gatherer->at_exit.is_end && !event->is_cut)
            add(gatherer, gatherer->at_exit, event->time_ns);
        gatherer->at_exit.is_end = false;
    }
    if (event->is_cut || (role != ROLE_INIT && role != ROLE_FINALIZE))
        return;
    struct meetings *meetings = gatherer->meetings;
    struct stay *stay =
        &(role == ROLE_INIT ? meetings->inits : meetings->finalizes)[gatherer->strand->node];
    if (event->kind == TRACE_ENTER)
        stay->last_entry_ns = MAX(stay->last_entry_ns, event->time_ns);
    else if (!stay->first_exit_ns || event->time_ns < stay->first_exit_ns)
        stay->first_exit_ns = event->time_ns;
}

static void read_strand(struct gatherer *gatherer, struct trace *trace, size_t strand)
{
    gatherer->strand = &gatherer->contents->strands[strand];
    struct trace_cursor *cursor = trace_cursor_open(trace, strand);
    for (struct trace_event event; trace_next(cursor, &event);) {
        if (event.kind == TRACE_ENTER || event.kind == TRACE_LEAVE)
            take_entry_or_exit(gatherer, &event);
        else if (event.kind == TRACE_SEND || event.kind == TRACE_RECEIVE)
            take_message(gatherer, &event);
        else if (event.kind == TRACE_COLLECTIVE)
            take_collective(gatherer, &event);
        else if (event.kind == TRACE_COMPLETE)
            take_completion(gatherer, &event);
    }
    trace_cursor_close(cursor);
    pending_clear(&gatherer->requests);
}

/* Of a node's marks in a meeting, the one that says most comes first: the last start, or the first
 * end. */
static int compare_marks(const void *left, const void *right)
{
    const struct mark *a = left, *b = right;
    if (a->key != b->key)
        return a->key < b->key ? -1 : 1;
    if (a->is_end != b->is_end)
        return a->is_end - b->is_end;
    if (a->node != b->node)
        return a->node < b->node ? -1 : 1;
    int order = (a->time_ns > b->time_ns) - (a->time_ns < b->time_ns);
    return a->is_end ? order : -order;
}

static void keep_one_mark_a_node(struct meetings *meetings)
{
    struct mark *marks = meetings->marks.items;
    qsort(marks, meetings->marks.count, sizeof *marks, compare_marks);
    size_t kept = 1;
    for (size_t i = 1; i < meetings->marks.count; i++) {
        const struct mark *last = &marks[kept - 1];
        if (marks[i].key != last->key || marks[i].is_end != last->is_end ||
            marks[i].node != last->node)
            marks[kept++] = marks[i];
    }
    meetings->marks.count = kept;
}

static void list_meetings(struct meetings *meetings)
{
    keep_one_mark_a_node(meetings);
    const struct mark *mark = meetings->marks.items, *end = mark + meetings->marks.count;
    while (mark < end) {
        struct meeting meeting = {.starts = mark, .ends = mark};
        for (; mark < end && mark->key == meeting.starts->key; mark++)
            meeting.ends += !mark->is_end;
        meeting.after = mark;
        if (meeting.starts < meeting.ends && meeting.ends < meeting.after &&
            (mark - meeting.starts > 2 || meeting.starts->node != meeting.ends->node))
            *array_push(&meetings->list) = meeting;
    }
}

void meetings_gather(struct meetings *meetings, struct trace *trace)
{
    const struct trace_contents *contents = trace_contents(trace);
    meetings->inits = must_calloc(contents->node_count, sizeof *meetings->inits);
    meetings->finalizes = must_calloc(contents->node_count, sizeof *meetings->finalizes);
    AUTO_FREE enum role *roles = roles_of(contents);
    AUTO_FREE struct gatherer *gatherer = must_calloc(1, sizeof *gatherer);
    gatherer->meetings = meetings;
    gatherer->contents = contents;
    gatherer->roles = roles;
    gatherer->requests = (struct pending){.size = sizeof(struct mark), .most = PENDING_MOST(12)};
    gatherer->most = MAX(USUAL_MARKS, MARKS_PER_STRAND * contents->strand_count);
    for (size_t i = 0; i < contents->strand_count; i++)
        read_strand(gatherer, trace, i);
    if (meetings->marks.count > 0)
        list_meetings(meetings);
}

void meetings_clear(struct meetings *meetings)
{
    free(meetings->list.items);
    free(meetings->marks.items);
    free(meetings->inits);
    free(meetings->finalizes);
}
