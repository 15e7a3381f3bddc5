/* A node's trace file: a head, then records, which are only ever appended. So it can be read while
 * it grows, and up to any point at which it was cut.
 *
 * Each record has a fixed part, and may have a zstd frame after it. A reader passes over kinds that
 * it does not know; any other change needs a new version. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "proto/trace_event.h"
#include "support/error.h"

#define TRACE_VERSION 1
#define TRACE_CHUNK_SIZE (32 << 10)  /* the most bytes of events that a frame unpacks to */
#define TRACE_RECORD_SIZE (16 << 20) /* and of anything else */
#define TRACE_MOST_PATHS (1 << 18)

struct trace_head {
    char magic[8];
    uint32_t version, check;
    uint64_t ticks, wall_ns; /* one moment, which ties the node's clock to the wall clock */
    uint32_t use_counter;    /* else those ticks are monotonic nanoseconds */
    char node[92];
};

enum record_kind {
    RECORD_EVENTS = 1, /* see packer.h */
    RECORD_CLOCK,
    RECORD_PROCESS, /* the last one for a rank holds: after exec it has another image */
    RECORD_PATHS,   /* each is a struct trace_path, then its name, group, site and file */
    RECORD_NOTES,   /* see proto/trace_note.h */
};

/* A stretch of one thread's events, which can be unpacked by itself. `before` and `after` count
 * the thread's events, stored or not, so a missing stretch shows. */
struct trace_chunk {
    uint32_t thread;
    uint16_t events;
    uint16_t ends_open; /* some call is open after its last event */
    uint64_t before, after;
    uint64_t first_ticks, last_ticks;
};

struct trace_process {
    uint32_t rank;
    uint32_t world_size; /* 0 without MPI */
    uint32_t use_counter, unused;
    uint64_t last_ticks; /* it is known to have lived so long */
};

struct trace_anchor {
    uint64_t ticks, monotonic_ns;
};

struct trace_record {
    uint32_t check, kind;
    uint32_t size, raw_size; /* of the frame, and of what it unpacks to */
    uint64_t image;          /* the process */
    union {
        struct trace_chunk chunk;
        struct trace_process process;
        struct trace_anchor anchor;
    };
};

struct trace_path {
    uint32_t id, parent, line;
};

/* A record of a file, and where its frame is. */
struct trace_entry {
    struct trace_record record;
    uint64_t offset;
};

/* Fills in what makes a head valid. */
void trace_head_seal(struct trace_head *head);

int trace_head_read(int fd, struct trace_head *head, struct error *error);

/* A copy of `like`, followed by the frame of `raw`. The caller frees it. Like trace_frame_read, it
 * is for one thread at a time. */
struct trace_record *trace_record_make(const struct trace_record *like, const void *raw,
                                       size_t raw_size);

/* Reads the record at *offset of a file of `size` bytes, and moves on. Returns 1; or 0 at the
 * file's end; or -1, with the reason, if no whole record is there. */
int trace_entry_read(int fd, uint64_t size, uint64_t *offset, struct trace_entry *entry,
                     struct error *error);

/* The record with its frame, as trace_record_make gave it; or NULL. */
struct trace_record *trace_entry_load(int fd, const struct trace_entry *entry, struct error *error);

/* Unpacks a frame into its `raw_size` bytes. */
int trace_frame_read(int fd, const struct trace_entry *entry, void *raw, struct error *error);
