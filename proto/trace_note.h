/* Notes: what events refer to, and a process states once. They are the same in its pool and in the
 * trace's file, where they lie one after another. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

#include "proto/rank_runs.h"
#include "proto/trace_event.h"

#define TRACE_MOST_COUNTS 32

enum note_kind {
    NOTE_COMM = 1, /* runs of ranks follow */
    NOTE_COUNTER,  /* its name follows, with a terminator. `id` is its place among the counts */
};

struct trace_note {
    uint32_t kind;
    uint32_t size; /* with what follows; a multiple of 8 */
    uint64_t id;
    uint32_t ranks, first_ranks;
};

/* A `struct trace_comm` as its own ranks hold it. */
struct comm_note {
    uint64_t id;
    uint32_t first_size;
    struct rank_runs ranks;
};

/* Both write a note at `to`, and return its size; or 0 if it needs more than `room`. */
size_t note_of_comm(const struct comm_note *comm, void *to, size_t room);
size_t note_of_counter(uint32_t place, const char *name, void *to, size_t room);

/* Copies the start of the note at `from`. False unless a whole one lies within `size` bytes. */
bool note_read(const void *from, size_t size, struct trace_note *note);
