#include "sql/trace/definitions.h"

#include <string.h>

#include "sql/trace/format.h"

#define MOST_RANKS (1 << 24)
#define MOST_LISTED_RANKS ((size_t)1 << 28)

static char *copy_unless_empty(const char *text)
{
    return text && *text ? must_strdup(text) : NULL;
}

static uint32_t number_routine(struct definitions *definitions, struct trace_routine routine)
{
    uint64_t key = hash_text(hash_text(HASH_START, routine.name), routine.group);
    key =
        hash_number(hash_text(hash_text(key, routine.site), routine.file), (uint64_t)routine.line);
    const void *known = map_get(&definitions->routine_numbers, key);
    if (known)
        return (uint32_t)map_int_of(known);
    must_put(&definitions->routine_numbers, key, map_value_of((int)definitions->routines.count));
    *array_push(&definitions->routines) = (struct trace_routine){
        must_strdup(routine.name), must_strdup(routine.group), copy_unless_empty(routine.site),
        copy_unless_empty(routine.file), routine.line};
    return (uint32_t)definitions->routines.count - 1;
}

static bool take_text(const char **from, const char *end, const char **text)
{
    const char *terminator = memchr(*from, '\0', (size_t)(end - *from));
    *text = *from;
    if (terminator)
        *from = terminator + 1;
    return terminator;
}

bool definitions_add_paths(struct definitions *definitions, struct process_names *names,
                           const char *bytes, size_t size)
{
    for (const char *end = bytes + size; bytes < end;) {
        struct trace_path path;
        if ((size_t)(end - bytes) < sizeof path)
            return false;
        memcpy(&path, bytes, sizeof path);
        bytes += sizeof path;
        struct trace_routine routine = {.line = (int)(path.line & INT32_MAX)};
        if (!take_text(&bytes, end, &routine.name) || !take_text(&bytes, end, &routine.group) ||
            !take_text(&bytes, end, &routine.site) || !take_text(&bytes, end, &routine.file) ||
            path.id >= TRACE_MOST_PATHS || path.parent >= path.id)
            return false;
        array_reserve(&names->paths, path.id + 1);
        if (names->paths.count <= path.id)
            names->paths.count = path.id + 1;
        names->paths.items[path.id] =
            (struct named_path){path.parent, number_routine(definitions, routine) + 1};
    }
    return true;
}

/* NULL unless the runs come to exactly `size` ranks. */
static int32_t *spell_out(const char *runs, size_t runs_size, uint32_t size)
{
    AUTO_FREE int32_t *ranks = must_calloc(size, sizeof *ranks);
    uint32_t done = 0;
    for (struct rank_run run; runs_size >= sizeof run;
         runs += sizeof run, runs_size -= sizeof run) {
        memcpy(&run, runs, sizeof run);
        if (run.count > size - done)
            return NULL;
        for (uint32_t i = 0; i < run.count; i++) {
            int64_t rank = run.first + (int64_t)run.step * i;
            ranks[done++] = rank >= 0 && rank < MOST_RANKS ? (int32_t)rank : TRACE_NO_RANK;
        }
    }
    return done == size ? TAKE(ranks) : NULL;
}

/* A program may duplicate one communicator very often, so equal lists are kept once. */
static bool add_comm(struct definitions *definitions, const struct trace_note *note,
                     const char *runs)
{
    if (map_get(&definitions->known_comms, note->id))
        return true;
    if (note->ranks == 0 || note->ranks > MOST_RANKS || note->first_ranks > note->ranks)
        return false;
    size_t runs_size = note->size - sizeof *note;
    uint64_t key = hash_bytes(hash_number(HASH_START, note->ranks), runs, runs_size);
    int32_t *ranks = map_get(&definitions->rank_lists, key);
    if (!ranks) {
        if ((definitions->listed_ranks += note->ranks) > MOST_LISTED_RANKS ||
            !(ranks = spell_out(runs, runs_size, note->ranks)))
            return false;
        must_put(&definitions->rank_lists, key, ranks);
    }
    must_put(&definitions->known_comms, note->id, ranks);
    *array_push(&definitions->comms) =
        (struct trace_comm){note->id, note->ranks, note->first_ranks, ranks};
    return true;
}

static bool add_counter(struct definitions *definitions, struct process_names *names,
                        const struct trace_note *note, const char *name)
{
    if (note->id >= TRACE_MOST_COUNTS || !memchr(name, '\0', note->size - sizeof *note))
        return false;
    struct texts *counters = &definitions->counters;
    size_t number = 0;
    while (number < counters->count && strcmp(counters->items[number], name) != 0)
        number++;
    if (number == DEFINITIONS_MOST_COUNTERS)
        return false;
    texts_add_once(counters, name);
    names->counters[note->id] = (uint8_t)(number + 1);
    return true;
}

bool definitions_add_notes(struct definitions *definitions, struct process_names *names,
                           const char *bytes, size_t size)
{
    for (struct trace_note note; size > 0; bytes += note.size, size -= note.size) {
        if (!note_read(bytes, size, &note) ||
            (note.kind == NOTE_COMM && !add_comm(definitions, &note, bytes + sizeof note)) ||
            (note.kind == NOTE_COUNTER &&
             !add_counter(definitions, names, &note, bytes + sizeof note)))
            return false;
    }
    return true;
}

static int compare_comms(const void *left, const void *right)
{
    const struct trace_comm *a = left, *b = right;
    return (a->id > b->id) - (a->id < b->id);
}

void definitions_finish(struct definitions *definitions, uint32_t world_size,
                        struct trace_contents *contents)
{
    struct rank_run everyone = {.step = 1, .count = world_size};
    struct trace_note world = {NOTE_COMM, sizeof world + sizeof everyone, TRACE_WORLD, world_size,
                               0};
    add_comm(definitions, &world, (const char *)&everyone);
    if (definitions->comms.count > 1)
        qsort(definitions->comms.items, definitions->comms.count, sizeof(struct trace_comm),
              compare_comms);
    *array_push(&definitions->routines) =
        (struct trace_routine){.name = must_strdup("(unknown)"), .group = must_strdup("other")};

    contents->routines = definitions->routines.items;
    contents->routine_count = definitions->routines.count;
    contents->comms = definitions->comms.items;
    contents->comm_count = definitions->comms.count;
    contents->counters = (const char *const *)definitions->counters.items;
    contents->counter_count = definitions->counters.count;
}

void definitions_clear(struct definitions *definitions)
{
    for (size_t i = 0; i < definitions->routines.count; i++) {
        const struct trace_routine *routine = &definitions->routines.items[i];
        free((char *)routine->name);
        free((char *)routine->group);
        free((char *)routine->site);
        free((char *)routine->file);
    }
    MAP_FOREACH (slot, &definitions->rank_lists)
        free(slot->value);
    map_clear(&definitions->rank_lists);
    map_clear(&definitions->known_comms);
    map_clear(&definitions->routine_numbers);
    texts_clear(&definitions->counters);
    free(definitions->routines.items);
    free(definitions->comms.items);
}
