/* What an open MPI call waits for, as the arena states it.
 *
 * A call that waits for one rank has that and the tag in its path. For all others, the path's
 * `peer` is negative and is one of the aims below. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* See the thread's rows of TALLY_AWAITED. They hold one list, which ends at a 0. */
#define AIM_LISTED (-4)

/* From here down, an aim names a row of TALLY_COMM. Row 0 is a communicator that has none. */
#define AIM_FIRST_COMM (-8)

static inline int32_t aim_at_comm(uint32_t row, bool is_collective)
{
    return AIM_FIRST_COMM - (int32_t)(2 * row + is_collective);
}

static inline uint32_t aim_row(int32_t aim)
{
    return (uint32_t)(AIM_FIRST_COMM - aim) / 2;
}

/* Otherwise it is a receive from any source. */
static inline bool aim_is_collective(int32_t aim)
{
    return (AIM_FIRST_COMM - aim) % 2;
}

/* A TALLY_COMM is a communicator, a window or a file. A row is reused long after that is freed. */
enum {
    COMM_ID, /* the same on all of its ranks */
    COMM_SIZE,
    COMM_BEGUN,   /* the collective calls that this rank has begun on it */
    COMM_HISTORY, /* the regions of the latest of them, the last in the lowest bits */
    COMM_ROOT,    /* of the last, in its own ranks; signed, and negative if it has none */
};

#define HISTORY_BITS 16
#define HISTORY_LENGTH 4

/* The numbers are stored. */
enum awaited_kind {
    AWAITED_NOTHING,
    AWAITED_UNKNOWN,
    AWAITED_RECEIVE,    /* `who` is a rank of MPI_COMM_WORLD */
    AWAITED_SEND,       /* the same */
    AWAITED_ANY,        /* a receive from any source; `who` is a row of TALLY_COMM */
    AWAITED_COLLECTIVE, /* `who` is such a row, and `tag` the low bits of the call's number there */
    AWAITED_KINDS,
};

#define AWAITED_ROWS 22 /* for each thread */
#define AWAITED_WHO_BITS 29

static inline uint64_t awaited_pack(enum awaited_kind kind, uint32_t who, int32_t tag)
{
    return ((uint64_t)kind << AWAITED_WHO_BITS | who) << 32 | (uint32_t)tag;
}

static inline enum awaited_kind awaited_kind(uint64_t awaited)
{
    return (enum awaited_kind)(awaited >> (32 + AWAITED_WHO_BITS));
}

static inline uint32_t awaited_who(uint64_t awaited)
{
    return (uint32_t)(awaited >> 32) & ((1U << AWAITED_WHO_BITS) - 1);
}

static inline int32_t awaited_tag(uint64_t awaited)
{
    return (int32_t)(uint32_t)awaited;
}
