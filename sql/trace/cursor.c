/* Reads a strand, and makes its entries and exits nest, whatever is missing from it. */
#include <string.h>
#include <sys/param.h>

#include "sql/trace/index.h"
#include "sql/trace/packer.h"

struct trace_cursor {
    struct trace *trace;
    const struct index_strand *strand;
    size_t next_chunk;
    uint64_t position; /* the events so far, stored or not */
    uint8_t *bytes;
    struct unpacker unpacker;
    struct clock_piece clock;
    int64_t time_ns;
    int64_t *counts;

    /* Before `next`, the stack is cut down to `kept` paths, and `entering` is put on it. */
    ARRAY(uint32_t) stack, entering; /* the latter has its innermost first */
    size_t kept;
    uint32_t root;
    struct unpacked next;
    bool has_next, is_over;
};

struct trace_cursor *trace_cursor_open(struct trace *trace, size_t strand)
{
    struct trace_cursor *cursor = must_calloc(1, sizeof *cursor);
    cursor->trace = trace;
    cursor->strand = &trace->strands.items[strand];
    cursor->bytes = must_calloc(cursor->strand->largest + UNPACK_PADDING, 1);
    cursor->counts = must_calloc(trace->contents.counter_count + 1, sizeof *cursor->counts);
    cursor->time_ns = cursor->strand->facts.first_ns;
    return cursor;
}

void trace_cursor_close(struct trace_cursor *cursor)
{
    if (!cursor)
        return;
    free(cursor->bytes);
    free(cursor->counts);
    free(cursor->stack.items);
    free(cursor->entering.items);
    free(cursor);
}

static struct named_path path_of(const struct trace_cursor *cursor, uint32_t id)
{
    const struct process_names *names = &cursor->strand->process->names;
    if (likely(id < names->paths.count && names->paths.items[id].routine))
        return names->paths.items[id];
    return (struct named_path){id > cursor->root ? cursor->root : 0,
                               (uint32_t)cursor->trace->contents.routine_count};
}

static uint32_t innermost(const struct trace_cursor *cursor)
{
    return cursor->stack.count ? cursor->stack.items[cursor->stack.count - 1] : cursor->root;
}

/* A path's ancestors are what was open, but for recursion. */
static void plan_stack(struct trace_cursor *cursor, uint32_t path)
{
    for (; path; path = path_of(cursor, path).parent)
        *array_push(&cursor->entering) = path;
    cursor->kept = 0;
    while (cursor->kept < cursor->stack.count && cursor->entering.count > 0 &&
           cursor->stack.items[cursor->kept] ==
               cursor->entering.items[cursor->entering.count - 1]) {
        cursor->kept++;
        cursor->entering.count--;
    }
}

static void plan_leave(struct trace_cursor *cursor, uint32_t path)
{
    while (cursor->kept > 0 && cursor->stack.items[cursor->kept - 1] != path)
        cursor->kept--;
    if (cursor->kept == 0)
        plan_stack(cursor, path);
}

static void set_time(struct trace_cursor *cursor, uint64_t ticks)
{
    const struct index_strand *strand = cursor->strand;
    if (unlikely(ticks - cursor->clock.from >= cursor->clock.span))
        cursor->clock = node_clock_piece(&cursor->trace->nodes.items[strand->facts.node].clock,
                                         strand->process->facts.use_counter, ticks);
    int64_t ns = clock_piece_ns(&cursor->clock, ticks);
    cursor->time_ns = MAX(cursor->time_ns, MIN(ns, strand->facts.last_ns));
}

static void plan_event(struct trace_cursor *cursor)
{
    const struct unpacked *next = &cursor->next;
    set_time(cursor, next->ticks);
    cursor->has_next = next->kind != PACKED_RESUME;
    if (next->kind == TRACE_LEAVE || next->kind == PACKED_LEAVE_CUT) {
        if ((cursor->has_next = next->path))
            plan_leave(cursor, next->path);
    } else if (next->kind == TRACE_GAP) {
        cursor->kept = 0;
    } else if (next->kind == PACKED_RESUME) {
        plan_stack(cursor, next->path);
    } else if (cursor->stack.count == 0) {
        bool is_entry = next->kind == TRACE_ENTER || next->kind == PACKED_ENTER_CUT;
        plan_stack(cursor, is_entry ? path_of(cursor, next->path).parent : cursor->root);
    }
}

static void plan_gap(struct trace_cursor *cursor, uint64_t dropped)
{
    cursor->next = (struct unpacked){.kind = TRACE_GAP, .dropped = dropped};
    cursor->has_next = true;
    cursor->kept = 0;
}

static void complain_of_chunk(struct trace_cursor *cursor)
{
    index_complain(cursor->trace, cursor->strand->facts.node, "it has malformed events");
    cursor->unpacker = (struct unpacker){0};
}

/* A chunk that cannot be read is a gap. */
static void open_next_chunk(struct trace_cursor *cursor)
{
    const struct trace_entry *entry = &cursor->strand->chunks.items[cursor->next_chunk];
    const struct trace_chunk *chunk = &entry->record.chunk;
    size_t size = entry->record.raw_size;
    if (chunk->before > cursor->position) {
        plan_gap(cursor, chunk->before - cursor->position);
        cursor->position = chunk->before;
        return;
    }
    cursor->next_chunk++;
    cursor->position = chunk->after;
    if (size == 0)
        return;
    memset(cursor->bytes + size, 0, UNPACK_PADDING);
    if (!index_read_chunk(cursor->trace, cursor->strand->facts.node, entry, cursor->bytes) ||
        !unpacker_start(&cursor->unpacker, cursor->bytes, size)) {
        complain_of_chunk(cursor);
        plan_gap(cursor, chunk->after - chunk->before);
    }
}

static void plan_next(struct trace_cursor *cursor)
{
    int result = unpack(&cursor->unpacker, &cursor->next);
    if (likely(result > 0)) {
        plan_event(cursor);
    } else if (result < 0) {
        complain_of_chunk(cursor);
        plan_gap(cursor, 0);
    } else if (cursor->next_chunk < cursor->strand->chunks.count) {
        open_next_chunk(cursor);
    } else {
        cursor->time_ns = cursor->strand->facts.last_ns;
        cursor->kept = 0;
        cursor->is_over = true;
    }
}

static void enter(struct trace_cursor *cursor, uint32_t path, bool is_cut,
                  struct trace_event *event)
{
    if (cursor->stack.count == 0)
        cursor->root = path;
    if (unlikely(cursor->stack.count == cursor->stack.capacity))
        array_reserve(&cursor->stack, cursor->stack.count + 1);
    cursor->stack.items[cursor->stack.count++] = path;
    cursor->kept = cursor->stack.count;
    event->kind = TRACE_ENTER;
    event->routine = path_of(cursor, path).routine - 1;
    event->is_cut = is_cut;
}

static void leave(struct trace_cursor *cursor, bool is_cut, struct trace_event *event)
{
    event->kind = TRACE_LEAVE;
    event->routine = path_of(cursor, cursor->stack.items[--cursor->stack.count]).routine - 1;
    event->is_cut = is_cut;
    cursor->kept = MIN(cursor->kept, cursor->stack.count);
}

static const int64_t *place_counts(struct trace_cursor *cursor)
{
    const uint8_t *numbers = cursor->strand->process->names.counters;
    for (size_t i = 0; i < cursor->trace->contents.counter_count; i++)
        cursor->counts[i] = TRACE_NO_COUNT;
    for (uint32_t i = 0; i < cursor->next.path; i++) {
        if (numbers[i])
            cursor->counts[numbers[i] - 1] = (int64_t)cursor->unpacker.state.counts[i];
    }
    return cursor->counts;
}

static void give_next(struct trace_cursor *cursor, struct trace_event *event)
{
    const struct unpacked *next = &cursor->next;
    cursor->has_next = false;
    if (next->kind == TRACE_ENTER || next->kind == PACKED_ENTER_CUT) {
        enter(cursor, next->path, next->kind != TRACE_ENTER, event);
        return;
    }
    if (next->kind == TRACE_LEAVE || next->kind == PACKED_LEAVE_CUT) {
        leave(cursor, next->kind != TRACE_LEAVE, event);
        return;
    }
    event->kind = (enum trace_kind)next->kind;
    event->routine = path_of(cursor, innermost(cursor)).routine - 1;
    if (next->kind == TRACE_COUNTS)
        event->counts = place_counts(cursor);
    else if (next->kind == TRACE_GAP)
        event->dropped = next->dropped;
    else
        event->message = next->message;
}

bool trace_next(struct trace_cursor *cursor, struct trace_event *event)
{
    while (cursor->stack.count == cursor->kept && !cursor->entering.count && !cursor->has_next) {
        if (cursor->is_over)
            return false;
        plan_next(cursor);
    }
    event->time_ns = cursor->time_ns;
    if (unlikely(cursor->stack.count > cursor->kept))
        leave(cursor, true, event);
    else if (unlikely(cursor->entering.count))
        enter(cursor, cursor->entering.items[--cursor->entering.count], true, event);
    else
        give_next(cursor, event);
    return true;
}
