#include "collectd/trace/save.h"

#include <sys/param.h>

#include "collectd/trace/node_trace.h"
#include "collectd/trace/tap.h"
#include "collectd/trace/tracer.h"
#include "collectd/write/write.h"
#include "sql/layout.h"

#define PATHS_SIZE (1 << 20)

#define FOR_TRACED(record, snapshot)                                                         \
    for (const struct record *record = (snapshot)->records.items;                            \
         record && record < (snapshot)->records.items + (snapshot)->records.count; record++) \
        if (record->trace)

static const char *text_at(sqlite3_stmt *row, int column)
{
    return (const char *)sqlite3_column_text(row, column);
}

/* False if the trace has the path already. */
static bool note_path(struct tap *tap, size_t id)
{
    while (tap->paths_told.count <= id)
        *array_push(&tap->paths_told) = false;
    bool is_new = !tap->paths_told.items[id];
    tap->paths_told.items[id] = true;
    return is_new;
}

/* The database has the names, each looked up once for the whole node. */
static void name_paths(struct node_trace *trace, struct writer *writer, const struct record *record)
{
    struct tap *tap = record->trace;
    size_t first = 1;
    while (first < tap->paths_told.count && tap->paths_told.items[first])
        first++;
    struct bytes bytes = {0};
    WRITE_ROWS (row, writer,
                "SELECT path.id, parent, name, \"group\", label, file, line FROM path"
                " JOIN region ON region.id = path.region LEFT JOIN site ON site.id = path.site"
                " WHERE process = (SELECT id FROM process WHERE token = ?) AND path.id >= ?",
                "ii", I(record->token), I(first)) {
        uint32_t id = (uint32_t)sqlite3_column_int(row, 0);
        struct trace_routine routine = {text_at(row, 2), text_at(row, 3), text_at(row, 4),
                                        text_at(row, 5), sqlite3_column_int(row, 6)};
        if (id < TRACE_MOST_PATHS && note_path(tap, id))
            trace_file_put_path(&bytes, id, (uint32_t)sqlite3_column_int(row, 1), &routine);
        if (bytes.count >= PATHS_SIZE)
            trace_file_add_bytes(&trace->file, RECORD_PATHS, tap->image, &bytes);
    }
    trace_file_add_bytes(&trace->file, RECORD_PATHS, tap->image, &bytes);
}

static const char *why_unbuffered(const struct tap *tap)
{
    return tap->is_shrunk ? "trace events were dropped because the buffer was full, and ulimit -v "
                            "or -f keeps it below --trace-buffer"
                          : "trace events were dropped because the buffer was full (see: "
                            "perfd-wrap --trace-buffer)";
}

static char *why_unwritten(const struct node_trace *trace)
{
    if (trace->file.failure.text[0])
        return must_format("trace events were dropped because the trace could not be written: %s",
                           trace->file.failure.text);
    if (trace->lacks_disk)
        return must_strdup("trace events were dropped because the store's disk is nearly full");
    return must_strdup(trace->is_full ? "trace events were dropped because the trace reached its "
                                        "limit (see: perfd-wrap --trace-limit)"
                                      : "trace events were lost with a collector that was killed");
}

void trace_save_unread(struct writer *writer, int64_t process)
{
    write_loss(
        writer, process, "trace_unread", 1,
        "of the processes lack trace events, as the collector could not get at their buffers");
}

/* Events that are still on their way are neither stored nor dropped. */
static void write_threads(const struct node_trace *trace, struct writer *writer,
                          const struct record *record)
{
    int64_t process = 0;
    uint64_t unbuffered = 0, unwritten = 0;
    WRITE(writer, &process, "SELECT id FROM process WHERE token = ?", "i", I(record->token));
    WRITE(writer, NULL, "DELETE FROM traced_thread WHERE process = ?", "i", process);
    for (size_t i = 0; i < record->trace->threads.count; i++) {
        const struct tap_thread *thread = &record->trace->threads.items[i];
        uint64_t sealed = thread->lane->place.taken - lane_unsealed(thread->lane);
        uint64_t lost = sealed - MIN(sealed, thread->stored);
        WRITE(writer, NULL, "INSERT INTO traced_thread VALUES (?, ?, ?, ?, ?)", "iiiii", process,
              I(i), I(thread->stored), I(thread->unbuffered + lost), I(thread->bytes));
        unbuffered += thread->unbuffered;
        unwritten += lost;
        if (thread->lane->is_broken)
            write_loss(writer, process, "trace_overwritten", 1,
                       "threads' traces end early because the program wrote over their buffers");
    }
    if (record->trace->is_taken_over && record->state != PROCESS_RUNNING)
        trace_save_unread(writer, process);
    if (unbuffered)
        write_loss(writer, process, "trace_buffer", unbuffered, why_unbuffered(record->trace));
    AUTO_FREE char *why = why_unwritten(trace);
    bool is_at_limit = trace->is_full && !trace->lacks_disk && !trace->file.failure.text[0];
    if (unwritten)
        write_loss(writer, process, is_at_limit ? "trace_limit" : "trace_unwritten", unwritten,
                   why);
}

static bool is_due(const struct trace_save *save, const struct record *record)
{
    return save->publishes || record->state != PROCESS_RUNNING;
}

static void take_in(struct node_trace *trace, const struct trace_save *save, struct writer *writer,
                    const struct record *record)
{
    struct tap *tap = record->trace;
    node_trace_join(trace, record);
    if (!tap->is_closed)
        name_paths(trace, writer, record);
    if (!is_due(save, record))
        return;
    tap_read(tap, UINT32_MAX, node_trace_takes_events(trace));
    tap_seal(tap, record->state != PROCESS_RUNNING || tracer_is_halted());
    if (record->state == PROCESS_EXITED) /* one that was taken for dead may yet come back */
        tap_unmap(tap);
}

static void save_all(struct node_trace *trace, const struct trace_save *save, struct writer *writer)
{
    FOR_TRACED (record, save->snapshot)
        take_in(trace, save, writer, record);
    node_trace_deliver(trace);
    bool must_flush = false;
    FOR_TRACED (record, save->snapshot) {
        if (is_due(save, record))
            node_trace_tell(trace, record);
        must_flush |= is_due(save, record);
    }
    if (must_flush)
        node_trace_flush(trace);
    FOR_TRACED (record, save->snapshot)
        write_threads(trace, writer, record);
}

int trace_save(struct node_trace **trace, const struct trace_save *save, struct error *error)
{
    const struct tap *first = NULL;
    FOR_TRACED (record, save->snapshot)
        first = first ? first : record->trace;
    if (!first)
        return 0;
    struct writer writer = {save->db, .error = error,
                            .failed = db_run(save->db, "BEGIN", error) < 0};
    AUTO_FREE char *path = layout_trace_of(save->destination);
    tracer_lock();
    if (!*trace)
        *trace = node_trace_create(path, save->facts, first, save->problem);
    save_all(*trace, save, &writer);
    tracer_unlock();
    write_finish(&writer);
    if (!writer.failed && db_run(save->db, "COMMIT", error) == 0)
        return 0;
    sqlite3_exec(save->db, "ROLLBACK", NULL, NULL, NULL);
    return -1;
}

void trace_save_close(struct node_trace *trace, bool withdraw)
{
    if (!trace)
        return;
    tracer_lock();
    node_trace_close(trace, withdraw);
    tracer_unlock();
}
