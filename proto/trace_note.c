#include "proto/trace_note.h"

#include <string.h>
#include <sys/param.h>

size_t note_of_comm(const struct comm_note *comm, void *to, size_t room)
{
    const struct rank_runs *ranks = &comm->ranks;
    size_t runs_size = ranks->count * sizeof *ranks->items;
    size_t size = sizeof(struct trace_note) + runs_size;
    if (size > room)
        return 0;
    struct trace_note note = {NOTE_COMM, (uint32_t)size, comm->id, ranks->size, comm->first_size};
    memcpy(mempcpy(to, &note, sizeof note), ranks->items, runs_size);
    return size;
}

size_t note_of_counter(uint32_t place, const char *name, void *to, size_t room)
{
    size_t length = strlen(name), size = sizeof(struct trace_note) + roundup(length + 1, 8);
    if (size > room)
        return 0;
    struct trace_note note = {.kind = NOTE_COUNTER, .size = (uint32_t)size, .id = place};
    memset(to, 0, size);
    memcpy(mempcpy(to, &note, sizeof note), name, length + 1);
    return size;
}

bool note_read(const void *from, size_t size, struct trace_note *note)
{
    if (size < sizeof *note)
        return false;
    memcpy(note, from, sizeof *note);
    return note->size >= sizeof *note && note->size <= size && note->size % 8 == 0;
}
