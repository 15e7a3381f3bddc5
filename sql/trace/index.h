/* What trace_open has found in a run's files, for the cursors to go by. */
#pragma once

#include "sql/trace/definitions.h"
#include "sql/trace/node_clock.h"

#define INDEX_OPEN_FILES 64

struct index_node {
    char *path;
    struct node_clock clock;
    bool is_named; /* among the problems */
};

struct index_process {
    uint64_t image;
    struct trace_process facts;
    struct process_names names;
};

struct index_strand {
    struct trace_strand facts;
    const struct index_process *process;
    ARRAY(struct trace_entry) chunks;
    uint32_t largest; /* of their raw sizes */
};

struct trace {
    struct trace_contents contents;
    struct texts *problems;
    struct texts node_names;
    ARRAY(struct index_node) nodes;
    ARRAY(struct index_process *) processes;
    ARRAY(struct index_strand) strands;
    struct definitions definitions;
    struct {
        size_t node; /* plus 1 */
        int fd;
    } files[INDEX_OPEN_FILES];
    size_t file_count; /* of those that are used: fewer where descriptors are scarce */
};

/* Unpacks a chunk's frame. A failure is named among the problems. */
bool index_read_chunk(struct trace *trace, size_t node, const struct trace_entry *chunk, void *raw);

/* Once for each file. */
void index_complain(struct trace *trace, size_t node, const char *reason);
