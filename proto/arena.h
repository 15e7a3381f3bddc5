/* The arena: all that one process has recorded, in memory that outlives it.
 *
 * It is a header and a few tables, found by offset. Rows are appended and never move; a table's
 * count is raised after the row is filled. Ids are row numbers, and row 0 is never used. Only
 * one thread writes to a given row, and the row's sequence is odd while it does. */
#pragma once

#include <stddef.h>
#include <stdint.h>

#include "proto/clock.h"
#include "proto/loss.h"
#include "proto/tally.h"

#define ARENA_MAGIC UINT64_C(0x616e657261667270) /* "prfarena" */
#define ARENA_VERSION 1
#define ARENA_MAX_SIZE ((size_t)84 << 20)
#define ARENA_MIN_SIZE ((size_t)256 << 10)

#define ARENA_NAME_LIMIT 1024 /* bytes in a region's name, with its terminator */
#define ARENA_BUCKETS 42      /* 0 bytes, 1, 2-3, 4-7, ..., 1 TiB and more */
#define ARENA_NO_PEER (-1)    /* also no tag */

enum arena_table_id {
    ARENA_TALLIES,
    ARENA_PATHS,
    ARENA_PEERS,
    ARENA_SIZES,
    ARENA_REGIONS,
    ARENA_OBJECTS,
    ARENA_TEXT,    /* rows are bytes, and the id of a string is that of its first */
    ARENA_SAMPLES, /* bytes too, laid out by sample.h; its count stays as it is */
    ARENA_TABLES,
};

struct arena_table {
    uint64_t offset;
    uint32_t capacity;
    uint32_t count; /* row 0 included */
};

/* The ticks that ARENA_COST_CALLS calls spend in their probes, as measured in this process. */
#define ARENA_COST_CALLS 1024
struct arena_costs {
    uint64_t timed, untimed;
    uint64_t inner; /* what samples of calls that do nothing would come to */
};

struct arena_header {
    uint64_t magic;
    uint32_t version;
    uint32_t use_counter;
    struct stamp end; /* its ticks, written last, are 0 until the process says goodbye */
    struct arena_table tables[ARENA_TABLES];
    uint64_t losses[32];
    struct arena_costs costs;
};

/* What only some rows have. Calls that are counted here are not in the
 * row's `calls`, but for the samples. */
struct arena_extras {
    uint64_t untimed_calls;         /* while it was throttled */
    uint64_t samples, sample_ticks; /* the timed calls that stand for those */
    uint64_t recursions;            /* calls while the row was open, from wherever */
    uint64_t recursive_subrs;       /* such calls that were made from this row */
    uint64_t shifted_ticks;         /* signed: what they add to its exclusive time */
    uint64_t missing_ends, stray_ends;
};

/* One region, reached from one parent and one call site, in one thread. The open call stack is
 * the chain of rows whose `opened` is set. What every call touches is in the first cache line. */
struct arena_path {
    uint64_t caller;
    uint32_t parent; /* 0 in a thread's own row */
    uint32_t region;
    uint32_t sequence;
    uint32_t id;
    uint64_t opened;
    uint64_t calls, ticks, min_ticks, max_ticks;

    uint64_t bytes;
    uint32_t sizes; /* its row in ARENA_SIZES, if any */
    int32_t peer, tag;
    uint32_t thread;
    uint32_t object;
    uint32_t muted;   /* set only in the agent's stand-in for a row, outside the arena */
    uint64_t address; /* of the call site, less the object's load address */

    /* 0 unless it is throttled: the count of untimed calls at which the next sample is due.
     * That count then rises without an update of the sequence. */
    uint64_t sample_at;
    struct arena_extras extras;
    uint64_t inherited_ticks; /* those of the ended threads that had this row before */
    union {
        uint64_t late_frames; /* how often it was taken for a leaf, and was none */
        uint64_t review_at;   /* of an MPI call: the `calls` at which its timing is looked at */
    };
} __attribute__((aligned(64)));

/* One-sided traffic is counted at its origin, whichever way the data go. Append only. */
enum peer_way {
    PEER_SENT,
    PEER_RECEIVED,
    PEER_RMA_PUT,
    PEER_RMA_GET,
    PEER_RMA_ATOMIC,
    PEER_SHMEM_PUT,
    PEER_SHMEM_GET,
    PEER_SHMEM_ATOMIC,
    PEER_WAYS,
};

/* One way of one thread's traffic with one rank of MPI_COMM_WORLD. */
struct arena_peer {
    uint32_t sequence;
    uint32_t peer;
    uint64_t messages, bytes, min_bytes, max_bytes;
    uint32_t way;
} __attribute__((aligned(64)));

/* Guarded by the sequence of the path that owns it. */
struct arena_sizes {
    uint64_t messages[ARENA_BUCKETS];

    /* The agent's own: where it counted the last message that was not received, and that was. */
    struct arena_last_message {
        uint64_t bytes;
        uint32_t traffic; /* its peer and way; 0 if there was none */
        uint32_t bucket;
        struct arena_peer *row;
    } last[2];
} __attribute__((aligned(64)));

/* An instrumented function has an empty name, and its paths have its first byte, plus 1, as their
 * address. */
struct arena_region {
    uint32_t name, group;
};

struct arena_object {
    uint32_t path, build_id;
};

/* X(field) for each of struct arena_extras, which are also the columns of the protocol's Extras. */
#define ARENA_EXTRAS(X) \
    X(untimed_calls)    \
    X(samples)          \
    X(sample_ticks) X(recursions) X(recursive_subrs) X(shifted_ticks) X(missing_ends) X(stray_ends)

extern const size_t arena_row_sizes[ARENA_TABLES];

/* The most rows that a table has in any arena. */
uint32_t arena_row_limit(enum arena_table_id table);

/* Lays out an empty arena in `size` zeroed bytes, from ARENA_MIN_SIZE to ARENA_MAX_SIZE. */
void arena_format(struct arena_header *header, size_t size, bool use_counter);

static inline unsigned arena_bucket(uint64_t bytes)
{
    if (unlikely(bytes >> (ARENA_BUCKETS - 1)))
        return ARENA_BUCKETS - 1;
    return (unsigned)__builtin_clzll(2 * bytes + 1) ^ 63;
}

/* The owner brackets each update of a row with these, and needs no atomics between them. An update
 * that was never ended, because a signal handler left by longjmp, ends with the next. */
ALWAYS_INLINE void arena_update_begin(uint32_t *sequence)
{
    *sequence |= 1;
    __atomic_thread_fence(__ATOMIC_RELEASE);
}

ALWAYS_INLINE void arena_update_end(uint32_t *sequence)
{
    __atomic_thread_fence(__ATOMIC_RELEASE);
    *sequence += 1;
}
