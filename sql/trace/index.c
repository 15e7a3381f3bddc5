#include "sql/trace/index.h"

#include <fcntl.h>
#include <string.h>
#include <sys/param.h>
#include <sys/stat.h>

#include "sql/layout.h"

#define OPEN_FLAGS (O_RDONLY | O_NONBLOCK | O_CLOEXEC)
#define MOST_NUMBER (1 << 24) /* of a rank or a thread */

/* One file, while it is being read. */
struct reading {
    struct trace *trace;
    size_t node;
    int fd;
    ARRAY(struct trace_entry) entries;
    struct map by_image, strands;
};

void index_complain(struct trace *trace, size_t node, const char *reason)
{
    struct index_node *file = &trace->nodes.items[node];
    if (!file->is_named)
        texts_add(trace->problems, "cannot read all of %s: %s", file->path, reason);
    file->is_named = true;
}

bool index_read_chunk(struct trace *trace, size_t node, const struct trace_entry *chunk, void *raw)
{
    __auto_type slot = &trace->files[node % trace->file_count];
    if (slot->node != node + 1) {
        if (slot->node)
            close(slot->fd);
        slot->fd = open(trace->nodes.items[node].path, OPEN_FLAGS);
        slot->node = slot->fd < 0 ? 0 : node + 1;
    }
    struct error error;
    if (slot->node && trace_frame_read(slot->fd, chunk, raw, &error) == 0)
        return true;
    index_complain(trace, node, slot->node ? error.text : strerror(errno));
    return false;
}

static void read_entries(struct reading *reading, uint64_t size, const struct trace_head *head)
{
    struct node_clock *clock = &reading->trace->nodes.items[reading->node].clock;
    struct error error;
    struct trace_entry entry;
    int result;
    for (uint64_t offset = sizeof *head;
         (result = trace_entry_read(reading->fd, size, &offset, &entry, &error)) > 0;) {
        if (entry.record.kind == RECORD_CLOCK)
            node_clock_add(clock, entry.record.anchor);
        else
            *array_push(&reading->entries) = entry;
    }
    if (result < 0)
        index_complain(reading->trace, reading->node, error.text);
    node_clock_tie(clock, head);
}

static void find_processes(struct reading *reading)
{
    CLEANUP(map_clear) struct map ranks = {0};
    for (size_t i = reading->entries.count; i > 0; i--) {
        const struct trace_record *record = &reading->entries.items[i - 1].record;
        if (record->kind != RECORD_PROCESS || record->process.rank >= MOST_NUMBER ||
            map_get(&ranks, record->process.rank) || map_get(&reading->by_image, record->image))
            continue;
        struct index_process *process = must_calloc(1, sizeof *process);
        *process = (struct index_process){.image = record->image, .facts = record->process};
        *array_push(&reading->trace->processes) = process;
        must_put(&ranks, record->process.rank, process);
        must_put(&reading->by_image, record->image, process);
    }
}

static void add_definitions(struct reading *reading, struct index_process *process,
                            const struct trace_entry *entry)
{
    struct error error;
    size_t size = entry->record.raw_size;
    AUTO_FREE char *bytes = must_calloc(size + 1, 1);
    __auto_type add =
        entry->record.kind == RECORD_PATHS ? definitions_add_paths : definitions_add_notes;
    if (trace_frame_read(reading->fd, entry, bytes, &error) < 0)
        index_complain(reading->trace, reading->node, error.text);
    else if (!add(&reading->trace->definitions, &process->names, bytes, size))
        index_complain(reading->trace, reading->node, "it has a malformed definition");
}

static struct index_strand *strand_of(struct reading *reading, const struct index_process *process,
                                      uint32_t thread)
{
    struct trace *trace = reading->trace;
    uint64_t key = (uint64_t)process->facts.rank << 32 | thread;
    const void *known = map_get(&reading->strands, key);
    if (known)
        return &trace->strands.items[map_int_of(known)];
    must_put(&reading->strands, key, map_value_of((int)trace->strands.count));
    struct index_strand *strand = array_push(&trace->strands);
    *strand = (struct index_strand){
        .facts = {.rank = (int)process->facts.rank, .thread = (int)thread, .node = reading->node},
        .process = process,
    };
    return strand;
}

static void add_chunk(struct reading *reading, const struct index_process *process,
                      const struct trace_entry *entry)
{
    const struct trace_chunk *chunk = &entry->record.chunk;
    if (chunk->thread >= MOST_NUMBER || chunk->after < chunk->before ||
        chunk->after - chunk->before < chunk->events) {
        index_complain(reading->trace, reading->node, "it has a malformed record");
        return;
    }
    struct index_strand *strand = strand_of(reading, process, chunk->thread);
    if (chunk->before < strand->facts.events + strand->facts.dropped)
        return; /* a later collector has read these again */
    *array_push(&strand->chunks) = *entry;
    strand->largest = MAX(strand->largest, entry->record.raw_size);
    strand->facts.events += chunk->events;
    strand->facts.dropped = chunk->after - strand->facts.events;
}

static void read_records(struct reading *reading)
{
    find_processes(reading);
    for (size_t i = 0; i < reading->entries.count; i++) {
        const struct trace_entry *entry = &reading->entries.items[i];
        struct index_process *process = map_get(&reading->by_image, entry->record.image);
        if (process && entry->record.kind == RECORD_EVENTS)
            add_chunk(reading, process, entry);
        else if (process &&
                 (entry->record.kind == RECORD_PATHS || entry->record.kind == RECORD_NOTES))
            add_definitions(reading, process, entry);
    }
    free(reading->entries.items);
    map_clear(&reading->by_image);
    map_clear(&reading->strands);
}

static int read_file(struct trace *trace, const char *path, struct error *error)
{
    struct stat status;
    struct trace_head head;
    AUTO_CLOSE int fd = open(path, OPEN_FLAGS);
    if (fd < 0 || fstat(fd, &status) < 0)
        return error_set(error, "%s", strerror(errno));
    if (!S_ISREG(status.st_mode))
        return error_set(error, "it is not a file");
    if (trace_head_read(fd, &head, error) < 0)
        return -1;
    struct reading reading = {.trace = trace, .node = trace->nodes.count, .fd = fd};
    *array_push(&trace->nodes) = (struct index_node){.path = must_strdup(path)};
    texts_add(&trace->node_names, "%s", head.node);
    read_entries(&reading, (uint64_t)status.st_size, &head);
    read_records(&reading);
    return 0;
}

static int64_t ns_of(const struct trace *trace, const struct index_strand *strand, uint64_t ticks)
{
    struct clock_piece piece = node_clock_piece(&trace->nodes.items[strand->facts.node].clock,
                                                strand->process->facts.use_counter, ticks);
    return clock_piece_ns(&piece, ticks);
}

/* What is open at the end has lasted for as long as the process did, unless events are missing. */
static void find_times(const struct trace *trace, struct index_strand *strand)
{
    const struct trace_chunk *first = NULL, *last = NULL;
    for (size_t i = 0; i < strand->chunks.count; i++) {
        if (strand->chunks.items[i].record.raw_size) {
            last = &strand->chunks.items[i].record.chunk;
            first = first ? first : last;
        }
    }
    uint64_t end = strand->process->facts.last_ticks;
    if (last && (!last->ends_open || last->after < strand->facts.events + strand->facts.dropped))
        end = 0;
    int64_t first_ns = ns_of(trace, strand, first ? first->first_ticks : end);
    int64_t last_ns = ns_of(trace, strand, last ? MAX(last->last_ticks, end) : end);
    strand->facts.first_ns = first_ns;
    strand->facts.last_ns = MAX(first_ns, last_ns);
}

static int compare_strands(const void *left, const void *right)
{
    const struct trace_strand *a = left, *b = right;
    if (a->rank != b->rank || a->thread != b->thread)
        return a->rank != b->rank ? a->rank - b->rank : a->thread - b->thread;
    return (a->node > b->node) - (a->node < b->node);
}

static void list_contents(struct trace *trace)
{
    uint32_t world_size = 0;
    for (size_t i = 0; i < trace->processes.count; i++)
        world_size = MAX(world_size, trace->processes.items[i]->facts.world_size);
    definitions_finish(&trace->definitions, world_size, &trace->contents);

    qsort(trace->strands.items, trace->strands.count, sizeof(struct index_strand), compare_strands);
    struct trace_strand *strands = must_calloc(trace->strands.count, sizeof *strands);
    for (size_t i = 0; i < trace->strands.count; i++) {
        find_times(trace, &trace->strands.items[i]);
        strands[i] = trace->strands.items[i].facts;
    }
    trace->contents.strands = strands;
    trace->contents.strand_count = trace->strands.count;
    trace->contents.nodes = (const char *const *)trace->node_names.items;
    trace->contents.node_count = trace->node_names.count;
}

static int list_files(const char *directory, struct texts *paths, struct error *error)
{
    AUTO_CLOSEDIR DIR *entries = opendir(directory);
    if (!entries)
        return error_errno(error, "cannot read %s", directory);
    for (const struct dirent *entry; (entry = readdir(entries));) {
        if (layout_is_trace(entry->d_name))
            texts_add(paths, "%s/%s", directory, entry->d_name);
    }
    texts_sort_unique(paths);
    return paths->count ? 0 : error_set(error, "this run has no trace (see: perfd-wrap --trace)");
}

struct trace *trace_open(const char *directory, struct texts *problems, struct error *error)
{
    AUTO_TEXTS struct texts paths = {0};
    if (list_files(directory, &paths, error) < 0)
        return NULL;
    size_t known = problems->count;
    struct trace *trace = must_calloc(1, sizeof *trace);
    trace->problems = problems;
    trace->file_count = (size_t)MIN(MAX(sysconf(_SC_OPEN_MAX) / 8, 1), INDEX_OPEN_FILES);
    for (size_t i = 0; i < paths.count; i++) {
        if (read_file(trace, paths.items[i], error) < 0)
            texts_add(problems, "cannot read %s: %s", paths.items[i], error->text);
    }
    if (trace->strands.count > 0) {
        list_contents(trace);
        return trace;
    }
    trace_close(trace);
    if (problems->count > known)
        error_set(error, "%s", problems->items[known]);
    else
        error_set(error, "this run's trace has no events in %s%s", paths.items[0],
                  paths.count > 1 ? ", or in its other files" : "");
    return NULL;
}

void trace_expect(struct trace *trace, int64_t rank, uint64_t events)
{
    const struct trace_strand *strands = trace->contents.strands;
    size_t first = 0, count = trace->contents.strand_count;
    for (size_t end = count; first < end;) {
        size_t middle = first + (end - first) / 2;
        if (strands[middle].rank < rank)
            first = middle + 1;
        else
            end = middle;
    }
    size_t last = first;
    for (; last < count && strands[last].rank == rank; last++)
        events -= MIN(events, strands[last].events);
    if (events > 0 && last > first)
        index_complain(trace, strands[first].node, "it is cut short");
}

void trace_close(struct trace *trace)
{
    if (!trace)
        return;
    for (size_t i = 0; i < INDEX_OPEN_FILES; i++) {
        if (trace->files[i].node)
            close(trace->files[i].fd);
    }
    for (size_t i = 0; i < trace->nodes.count; i++) {
        free(trace->nodes.items[i].path);
        free(trace->nodes.items[i].clock.anchors.items);
    }
    for (size_t i = 0; i < trace->processes.count; i++) {
        free(trace->processes.items[i]->names.paths.items);
        free(trace->processes.items[i]);
    }
    for (size_t i = 0; i < trace->strands.count; i++)
        free(trace->strands.items[i].chunks.items);
    definitions_clear(&trace->definitions);
    texts_clear(&trace->node_names);
    free((void *)trace->contents.strands);
    free(trace->nodes.items);
    free(trace->processes.items);
    free(trace->strands.items);
    free(trace);
}

const struct trace_contents *trace_contents(const struct trace *trace)
{
    return &trace->contents;
}
