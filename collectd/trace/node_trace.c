#include "collectd/trace/node_trace.h"

#include <stdio.h>
#include <sys/param.h>
#include <sys/statvfs.h>

#include "collectd/trace/tap.h"
#include "support/text.h"

#define WRITE_SIZE (1 << 20)
#define NOTES_SIZE (1 << 20)
#define MOST_RESERVE ((uint64_t)1 << 20) /* of the limit: for what follows the last events */
#define MOST_LEFT_FREE ((uint64_t)256 << 20)
#define LOOKS_AT_DISK 64 /* while what is spare fills up, since other nodes fill it too */

static void add_anchor(struct node_trace *trace, struct stamp stamp)
{
    struct trace_record record = {.kind = RECORD_CLOCK,
                                  .anchor = {stamp.ticks, stamp.monotonic_ns}};
    trace_file_add(&trace->file, trace_record_make(&record, NULL, 0));
    trace->clocked_size = trace_file_size(&trace->file);
}

struct node_trace *node_trace_create(const char *path, const struct run_facts *facts,
                                     const struct tap *first, const char *problem)
{
    struct node_trace *trace = must_calloc(1, sizeof *trace);
    trace->world_size = facts->mpi_library ? facts->world_size : 0;
    trace->limit = first->limit;
    trace->store = must_strdup(facts->store);
    struct trace_head head = {.ticks = first->start.ticks,
                              .wall_ns = first->start.wall_ns,
                              .use_counter = first->use_counter};
    snprintf(head.node, sizeof head.node, "%s", facts->node);
    if (problem) {
        trace->file.fd = -1;
        error_set(&trace->file.failure, "%s", problem);
    } else {
        trace_file_open(&trace->file, path, head);
    }
    add_anchor(trace, first->met);
    add_anchor(trace, clock_stamp(true));
    return trace;
}

static void free_if_unused(struct node_trace *trace)
{
    if (!trace->is_closed || trace->taps.count > 0)
        return;
    trace_file_close(&trace->file);
    map_clear(&trace->comms);
    free(trace->taps.items);
    free(trace->store);
    free(trace);
}

/* The file stays open for the taps that move on. NFS keeps a name for such a file, so it first
 * leaves the directories that are about to be removed. */
static void withdraw_file(const struct trace_file *file)
{
    AUTO_FREE char *aside =
        must_format("%.*s../../.%s-%d.withdrawn", (int)(text_basename(file->path) - file->path),
                    file->path, text_basename(file->path), getpid());
    unlink(rename(file->path, aside) == 0 ? aside : file->path);
}

void node_trace_close(struct node_trace *trace, bool withdraw)
{
    if (withdraw && trace->file.fd >= 0)
        withdraw_file(&trace->file);
    trace->is_closed = true;
    free_if_unused(trace);
}

void node_trace_leave(struct tap *tap)
{
    struct node_trace *trace = TAKE(tap->home);
    for (size_t i = 0; trace && i < trace->taps.count; i++) {
        if (trace->taps.items[i] == tap)
            trace->taps.items[i] = trace->taps.items[--trace->taps.count];
    }
    if (trace)
        free_if_unused(trace);
}

static void count_chunk(struct tap *tap, const struct trace_record *record)
{
    if (record->image != tap->image || record->chunk.thread >= tap->threads.count)
        return;
    struct tap_thread *thread = &tap->threads.items[record->chunk.thread];
    thread->stored += record->chunk.events;
    thread->bytes += sizeof *record + record->size;
    thread->told = record->chunk.after;
}

/* The file may have an earlier collector's chunks, and may have lost some to a failure. */
static void count_anew(struct tap *tap)
{
    for (size_t i = 0; i < tap->threads.count; i++) {
        struct tap_thread *thread = &tap->threads.items[i];
        thread->stored = thread->bytes = thread->told = 0;
    }
    for (size_t i = 0; i < tap->home->file.chunks.count; i++)
        count_chunk(tap, &tap->home->file.chunks.items[i].record);
}

void node_trace_flush(struct node_trace *trace)
{
    if (trace->file.failure.text[0])
        return;
    if (trace_file_size(&trace->file) > trace->clocked_size)
        add_anchor(trace, clock_stamp(true));
    if (trace_file_flush(&trace->file) == 0)
        return;
    for (size_t i = 0; i < trace->taps.count; i++)
        count_anew(trace->taps.items[i]);
}

/* A trace must not take the last room from the profile, or from the job's own output. */
static bool crowds_disk(struct node_trace *trace, uint64_t size)
{
    struct statvfs disk;
    if (size <= trace->size_at_next_look)
        return false;
    if (statvfs(trace->store, &disk) < 0 || disk.f_blocks == 0) {
        trace->size_at_next_look = size + WRITE_SIZE;
        return false;
    }
    uint64_t room = (uint64_t)disk.f_bavail * disk.f_frsize;
    uint64_t needed = MIN((uint64_t)disk.f_blocks * disk.f_frsize / 4, MOST_LEFT_FREE) + size -
                      trace->file.written;
    trace->size_at_next_look = size + (room - MIN(room, needed)) / LOOKS_AT_DISK;
    return room < needed;
}

/* Frees the record. */
static void add_chunk(struct node_trace *trace, struct tap *tap, struct trace_record *record)
{
    uint64_t room = trace->limit - MIN(trace->limit / 16, MOST_RESERVE);
    uint64_t size = trace_file_size(&trace->file) + sizeof *record + record->size;
    if (node_trace_takes_events(trace)) {
        trace->lacks_disk = size <= room && crowds_disk(trace, size);
        trace->is_full = size > room || trace->lacks_disk;
    }
    if (!node_trace_takes_events(trace)) {
        free(record);
        return;
    }
    count_chunk(tap, record);
    trace_file_add(&trace->file, record);
    if (trace->file.pending.count >= WRITE_SIZE)
        node_trace_flush(trace);
}

/* All ranks of a communicator describe it, and once is enough. */
static void add_notes(struct node_trace *trace, struct tap *tap)
{
    struct bytes fresh = {0};
    for (struct trace_note note; node_trace_takes_events(trace) && tap->notes.count > 0;
         tap->notes_told += note.size) {
        const char *bytes = tap->notes.items + tap->notes_told;
        if (!note_read(bytes, tap->notes.count - tap->notes_told, &note))
            break;
        if (note.kind == NOTE_COMM && map_get(&trace->comms, note.id))
            continue;
        if (note.kind == NOTE_COMM)
            must_put(&trace->comms, note.id, trace);
        bytes_add(&fresh, bytes, note.size);
        if (fresh.count >= NOTES_SIZE)
            trace_file_add_bytes(&trace->file, RECORD_NOTES, tap->image, &fresh);
    }
    trace_file_add_bytes(&trace->file, RECORD_NOTES, tap->image, &fresh);
}

static void add_process(struct node_trace *trace, const struct record *record, uint64_t last_ticks)
{
    struct trace_record process = {
        .kind = RECORD_PROCESS,
        .image = record->trace->image,
        .process = {.rank = record->rank,
                    .world_size = trace->world_size,
                    .use_counter = record->trace->use_counter,
                    .last_ticks = last_ticks},
    };
    trace_file_add(&trace->file, trace_record_make(&process, NULL, 0));
}

static void bring_along(struct node_trace *trace, struct tap *tap, const struct trace_file *former)
{
    for (size_t i = 0; i < former->chunks.count && node_trace_takes_events(trace); i++) {
        const struct trace_entry *entry = &former->chunks.items[i];
        if (entry->record.image != tap->image)
            continue;
        struct trace_record *record = trace_file_load(former, entry);
        if (record)
            add_chunk(trace, tap, record);
    }
}

void node_trace_join(struct node_trace *trace, const struct record *record)
{
    struct tap *tap = record->trace;
    if (tap->home == trace)
        return;
    add_process(trace, record, 0);
    if (tap->home)
        bring_along(trace, tap, &tap->home->file);
    node_trace_leave(tap);
    tap->home = trace;
    *array_push(&trace->taps) = tap;
    tap->notes_told = tap->paths_told.count = 0;
    tap->is_closed = false;
    tap_read(tap, 0, true); /* for its threads */
    count_anew(tap);
}

static bool deliver_one(struct node_trace *trace, struct tap *tap, size_t place)
{
    if (place == 0)
        add_notes(trace, tap);
    if (place < tap->sealed.count)
        add_chunk(trace, tap, tap->sealed.items[place]);
    else
        tap->sealed.count = 0;
    return tap->sealed.count > 0;
}

size_t node_trace_drain(struct tap *tap, uint32_t most_blocks, bool may_pile_up)
{
    struct node_trace *trace = tap->home && !tap->home->is_closed ? tap->home : NULL;
    if (!trace)
        return may_pile_up ? tap_read(tap, most_blocks, true) : 0;
    size_t words = tap_read(tap, most_blocks, node_trace_takes_events(trace));
    for (size_t place = 0; tap->sealed.count > 0; place++)
        deliver_one(trace, tap, place);
    return words;
}

void node_trace_deliver(struct node_trace *trace)
{
    for (size_t place = 0, busy = 1; busy > 0; place++) {
        busy = 0;
        for (size_t i = 0; i < trace->taps.count; i++)
            busy += deliver_one(trace, trace->taps.items[i], place);
    }
}

/* Once the file is full, and while a process is idle, this must not make it grow without bound. */
static bool is_time_to_tell(const struct node_trace *trace, struct tap *tap)
{
    int64_t now = clock_ms();
    uint64_t taken = 0;
    for (size_t i = 0; i < tap->threads.count; i++)
        taken += tap->threads.items[i].lane->place.taken;
    if (taken != tap->taken_when_active)
        tap->active_at_ms = now;
    tap->taken_when_active = taken;
    if (tap->is_closed || now - tap->told_at_ms < (now - tap->active_at_ms) / 8)
        return false;
    tap->told_at_ms = now;
    tap->is_closed = trace->is_full;
    return true;
}

void node_trace_tell(struct node_trace *trace, const struct record *record)
{
    struct tap *tap = record->trace;
    bool has_ended = record->state != PROCESS_RUNNING;
    if (!has_ended && !is_time_to_tell(trace, tap))
        return;
    for (size_t i = 0; i < tap->threads.count; i++) {
        struct tap_thread *thread = &tap->threads.items[i];
        const struct lane *lane = thread->lane;
        /* Drops that the stream does not show yet come after all that it has. */
        uint64_t events = lane->place.taken - lane->held_events +
                          (has_ended ? thread->unbuffered : lane->place.dropped);
        if (events > thread->told)
            trace_file_add(&trace->file, packer_tally(&lane->packer, thread->told = events));
    }
    add_process(trace, record, record->profile.now.ticks);
}
