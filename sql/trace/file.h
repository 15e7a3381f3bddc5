/* Appends to a node's trace file, in few and large writes. It takes no lock and renames nothing.
 * After the first failure it takes no more, so the file is always the start of the whole trace. */
#pragma once

#include "sql/trace/format.h"
#include "sql/trace/trace.h"
#include "support/bytes.h"

struct trace_file {
    char *path;
    int fd; /* -1 until the first write */
    uint64_t written;
    struct bytes pending;
    ARRAY(struct trace_entry) chunks; /* all that have events, pending ones too */
    struct error failure;             /* empty until then */
};

/* Goes on after the last whole record if the file exists; else it will be made, with `head`. */
void trace_file_open(struct trace_file *file, const char *path, struct trace_head head);

/* Writes nothing more. */
void trace_file_close(struct trace_file *file);

static inline uint64_t trace_file_size(const struct trace_file *file)
{
    return file->written + file->pending.count;
}

/* Frees the record. */
void trace_file_add(struct trace_file *file, struct trace_record *record);

/* Writes what is pending, so that other nodes see it. A failure takes that out of `chunks`.
 * On a full disk or quota, the file also gives up some of its end. */
int trace_file_flush(struct trace_file *file);

/* A copy of one of its `chunks`, which the caller frees; or NULL. */
struct trace_record *trace_file_load(const struct trace_file *file,
                                     const struct trace_entry *chunk);

void trace_file_put_path(struct bytes *bytes, uint32_t id, uint32_t parent,
                         const struct trace_routine *routine);

/* Adds a record with those bytes, if there are any, and empties them. */
void trace_file_add_bytes(struct trace_file *file, enum record_kind kind, uint64_t image,
                          struct bytes *bytes);
