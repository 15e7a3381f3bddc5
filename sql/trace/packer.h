/* Packs one thread's events into chunks, and unpacks them.
 *
 * A chunk is the length of its first column, in four bytes, and two columns of varints. The first
 * has what happened, which repeats with the program's loops. The second has the rise of the ticks
 * and of the counters, which is noise. Apart, each compresses better. */
#pragma once

#include "proto/trace_note.h"
#include "sql/trace/format.h"
#include "support/alloc.h"

/* These go on from enum trace_kind. */
enum {
    PACKED_RESUME = TRACE_GAP + 1, /* a gap ends, with its path as the innermost open one */
    PACKED_ENTER_CUT,
    PACKED_LEAVE_CUT,
};

/* What the next event is stated against. It starts from zeros in each chunk. */
struct packing_state {
    uint64_t ticks, comm, request;
    uint64_t ordinals[128];
    uint64_t counts[TRACE_MOST_COUNTS];
};

typedef ARRAY(struct trace_record *) trace_records;

/* Set the first three, and `chunk.thread`; the rest starts as zeros. Times that run backwards are
 * taken as standing still. */
struct packer {
    trace_records *sealed; /* gets each chunk that is full */
    uint64_t image;
    uint32_t root;            /* the thread's own path */
    struct trace_chunk chunk; /* the open one; raise `after` for events that are not even a gap */

    uint8_t *bytes; /* room for both columns */
    uint8_t *heads, *times;
    struct packing_state state;
};

/* An entry or exit, which may be cut, or the end of a gap. */
void pack_path(struct packer *packer, unsigned kind, uint32_t path, uint64_t ticks);

/* A collective is passed as the message that has the same bytes. */
void pack_message(struct packer *packer, enum trace_kind kind, const struct trace_message *message,
                  uint64_t ticks);
void pack_counts(struct packer *packer, const uint64_t *counts, uint32_t count, uint64_t ticks);
void pack_gap(struct packer *packer, uint64_t dropped, uint64_t ticks);

/* Ends the open chunk, if it has anything, and frees the packer's memory. It can go on. */
void packer_seal(struct packer *packer);

/* After packer_seal: a chunk without events, which says that the thread has had `after` of them. */
struct trace_record *packer_tally(const struct packer *packer, uint64_t after);

/* Zeros that must follow a chunk's bytes, so that no varint can lead out of them. */
#define UNPACK_PADDING 64

struct unpacker {
    const uint8_t *heads, *heads_end, *times, *times_end;
    struct packing_state state;
};

struct unpacked {
    unsigned kind;
    uint32_t path; /* of counts: their number. They are in the unpacker's state */
    uint64_t ticks;
    union {
        struct trace_message message;
        uint64_t dropped;
    };
};

/* False if the bytes are no chunk. */
bool unpacker_start(struct unpacker *unpacker, const uint8_t *bytes, size_t size);

/* Returns 1; or 0 at the chunk's end; or -1 if it is malformed. */
int unpack(struct unpacker *unpacker, struct unpacked *event);
