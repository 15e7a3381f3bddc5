#include "proto/trace_note.h"

#include <string.h>
#include <sys/param.h>

static struct note_run run_at(const int32_t *ranks, uint32_t left)
{
    struct note_run run = {
        .first = ranks[0], .step = left > 1 ? ranks[1] - ranks[0] : 0, .count = 1};
    while (run.count < left && ranks[run.count] - ranks[run.count - 1] == run.step)
        run.count++;
    return run;
}

size_t note_of_comm(const struct trace_comm *comm, void *to, size_t room)
{
    size_t size = sizeof(struct trace_note);
    for (uint32_t done = 0; done < comm->size; size += sizeof(struct note_run)) {
        struct note_run run = run_at(comm->ranks + done, comm->size - done);
        if (size + sizeof run > room)
            return 0;
        memcpy((char *)to + size, &run, sizeof run);
        done += run.count;
    }
    if (size > room)
        return 0;
    struct trace_note note = {NOTE_COMM, (uint32_t)size, comm->id, comm->size, comm->first_size};
    memcpy(to, &note, sizeof note);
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
