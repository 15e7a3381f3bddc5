/* What the events of a trace refer to: routines, communicators and counters. Each process names its
 * own, and they get one numbering for the whole run. */
#pragma once

#include "proto/trace_note.h"
#include "sql/trace/trace.h"
#include "support/alloc.h"

#define DEFINITIONS_MOST_COUNTERS 128

/* All zeros has none. */
struct definitions {
    ARRAY(struct trace_routine) routines;
    ARRAY(struct trace_comm) comms;
    struct texts counters;
    struct map routine_numbers, known_comms, rank_lists;
    size_t listed_ranks;
};

/* What one process's numbers stand for. */
struct process_names {
    ARRAY(struct named_path {
        uint32_t parent;  /* lower than its own id */
        uint32_t routine; /* plus 1; 0 if the path is not defined */
    })
    paths;
    uint8_t counters[TRACE_MOST_COUNTS]; /* plus 1 */
};

/* Both take a record's bytes, and are false if those are malformed. */
bool definitions_add_paths(struct definitions *definitions, struct process_names *names,
                           const char *bytes, size_t size);
bool definitions_add_notes(struct definitions *definitions, struct process_names *names,
                           const char *bytes, size_t size);

/* Adds MPI_COMM_WORLD, unless its size is 0; and, last of the routines, one for the paths that are
 * not defined. Then lists them all in `contents`. */
void definitions_finish(struct definitions *definitions, uint32_t world_size,
                        struct trace_contents *contents);

void definitions_clear(struct definitions *definitions);
