#include "sql/trace/composer.h"

#include <stdio.h>
#include <sys/param.h>

#include "sql/layout.h"
#include "sql/trace/file.h"
#include "sql/trace/packer.h"

#define FLUSH_SIZE (1 << 20)

struct composed_rank {
    struct trace_record record;
    struct map path_ids;
    struct bytes paths;
};

struct composed_thread {
    struct composed_rank *rank;
    struct packer packer;
    ARRAY(uint32_t) stack;
    bool is_in_gap;
};

struct composer {
    struct trace_file file;
    const struct trace_routine *routines;
    uint32_t world_size, counter_count;
    struct bytes comms, counters;
    trace_records sealed;
    struct map ranks, threads;
};

struct composer *composer_create(const char *directory, const char *node, uint32_t world_size,
                                 const struct trace_routine *routines)
{
    struct composer *composer = must_calloc(1, sizeof *composer);
    struct trace_head head = {0};
    snprintf(head.node, sizeof head.node, "%s", node);
    AUTO_FREE char *name = layout_escape(node);
    AUTO_FREE char *path = must_format("%s/%s" LAYOUT_TRACE, directory, name);
    unlink(path);
    trace_file_open(&composer->file, path, head);
    composer->routines = routines;
    composer->world_size = world_size;
    return composer;
}

void composer_define_comm(struct composer *composer, const struct trace_comm *comm)
{
    struct comm_note runs = {.id = comm->id, .first_size = comm->first_size};
    for (uint32_t i = 0; i < comm->size; i++) {
        if (!rank_runs_add(&runs.ranks, comm->ranks[i]))
            abort();
    }
    size_t room = sizeof(struct trace_note) + runs.ranks.count * sizeof(struct rank_run);
    AUTO_FREE char *note = must_calloc(room, 1);
    bytes_add(&composer->comms, note, note_of_comm(&runs, note, room));
    rank_runs_clear(&runs.ranks);
}

void composer_define_counter(struct composer *composer, const char *name)
{
    char note[1024];
    bytes_add(&composer->counters, note,
              note_of_counter(composer->counter_count++, name, note, sizeof note));
}

static struct composed_rank *rank_of(struct composer *composer, uint32_t number)
{
    struct composed_rank *rank = map_get(&composer->ranks, number);
    if (rank)
        return rank;
    rank = must_put(&composer->ranks, number, must_calloc(1, sizeof *rank));
    rank->record = (struct trace_record){
        .kind = RECORD_PROCESS,
        .image = number + 1,
        .process = {.rank = number, .world_size = composer->world_size},
    };
    trace_file_add(&composer->file, trace_record_make(&rank->record, NULL, 0));
    return rank;
}

static struct composed_thread *thread_of(struct composer *composer, uint32_t rank, uint32_t number)
{
    uint64_t key = (uint64_t)rank << 32 | number;
    struct composed_thread *thread = map_get(&composer->threads, key);
    if (thread)
        return thread;
    thread = must_put(&composer->threads, key, must_calloc(1, sizeof *thread));
    thread->rank = rank_of(composer, rank);
    thread->packer = (struct packer){
        .sealed = &composer->sealed, .image = thread->rank->record.image, .chunk.thread = number};
    return thread;
}

static uint32_t innermost(const struct composed_thread *thread)
{
    return thread->stack.count ? thread->stack.items[thread->stack.count - 1] : 0;
}

static void enter(struct composer *composer, struct composed_thread *thread,
                  const struct trace_event *event)
{
    struct composed_rank *rank = thread->rank;
    uint32_t parent = innermost(thread);
    uint64_t key = (uint64_t)parent << 32 | event->routine;
    const void *known = map_get(&rank->path_ids, key);
    uint32_t id = known ? (uint32_t)map_int_of(known) : rank->path_ids.count + 1;
    if (!known) {
        must_put(&rank->path_ids, key, map_value_of((int)id));
        trace_file_put_path(&rank->paths, id, parent, &composer->routines[event->routine]);
    }
    if (!parent)
        thread->packer.root = id;
    *array_push(&thread->stack) = id;
    pack_path(&thread->packer, TRACE_ENTER, id, (uint64_t)event->time_ns);
}

static void add_paths(struct composer *composer, struct composed_rank *rank)
{
    trace_file_add_bytes(&composer->file, RECORD_PATHS, rank->record.image, &rank->paths);
}

static void add_sealed(struct composer *composer)
{
    for (size_t i = 0; i < composer->sealed.count; i++)
        trace_file_add(&composer->file, composer->sealed.items[i]);
    composer->sealed.count = 0;
    if (composer->file.pending.count >= FLUSH_SIZE)
        trace_file_flush(&composer->file);
}

void composer_add(struct composer *composer, int rank, int number, const struct trace_event *event)
{
    struct composed_thread *thread = thread_of(composer, (uint32_t)rank, (uint32_t)number);
    struct packer *packer = &thread->packer;
    uint64_t ticks = (uint64_t)event->time_ns, *last = &thread->rank->record.process.last_ticks;
    *last = MAX(*last, ticks);
    if (thread->is_in_gap && event->kind != TRACE_GAP)
        pack_path(packer, PACKED_RESUME, innermost(thread), ticks);
    if ((thread->is_in_gap = event->kind == TRACE_GAP))
        pack_gap(packer, event->dropped, ticks);
    else if (event->kind == TRACE_ENTER)
        enter(composer, thread, event);
    else if (event->kind == TRACE_COUNTS)
        pack_counts(packer, (const uint64_t *)event->counts, composer->counter_count, ticks);
    else if (event->kind != TRACE_LEAVE)
        pack_message(packer, event->kind, &event->message, ticks);
    else if (thread->stack.count > 0)
        pack_path(packer, TRACE_LEAVE, thread->stack.items[--thread->stack.count], ticks);
    if (composer->sealed.count > 0) {
        add_paths(composer, thread->rank);
        add_sealed(composer);
    }
}

static void finish_rank(struct composer *composer, struct composed_rank *rank)
{
    struct bytes notes = {0};
    if (composer->counters.count > 0)
        bytes_add(&notes, composer->counters.items, composer->counters.count);
    trace_file_add_bytes(&composer->file, RECORD_NOTES, rank->record.image, &notes);
    trace_file_add_bytes(&composer->file, RECORD_NOTES, rank->record.image, &composer->comms);
    add_paths(composer, rank);
    trace_file_add(&composer->file, trace_record_make(&rank->record, NULL, 0));
    map_clear(&rank->path_ids);
    free(rank);
}

int composer_finish(struct composer *composer, struct error *error)
{
    MAP_FOREACH (slot, &composer->ranks)
        finish_rank(composer, slot->value);
    MAP_FOREACH (slot, &composer->threads) {
        struct composed_thread *thread = slot->value;
        packer_seal(&thread->packer);
        add_sealed(composer);
        free(thread->stack.items);
        free(thread);
    }
    int result = trace_file_flush(&composer->file);
    if (result < 0)
        error_set(error, "cannot write %s: %s", composer->file.path, composer->file.failure.text);
    trace_file_close(&composer->file);
    map_clear(&composer->ranks);
    map_clear(&composer->threads);
    free(composer->comms.items);
    free(composer->counters.items);
    free(composer->sealed.items);
    free(composer);
    return result;
}
