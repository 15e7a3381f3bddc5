/* The pool: the shared memory through which one process's events reach the collector.
 *
 * Each thread writes a stream of 64-bit words into blocks that it takes from the pool, and the
 * collector gives back those that it has read. Nobody waits for anybody. The collector keeps its
 * place in the pool too, so that a successor goes on from there. */
#pragma once

#include <stddef.h>
#include <stdint.h>

#define POOL_MAGIC UINT64_C(0x316c6f6f70667270) /* "prfpool1" */
#define POOL_MIN_SIZE ((size_t)256 << 10)
#define POOL_MAX_SIZE ((size_t)4 << 30)
#define POOL_BLOCK_WORDS 2048
#define POOL_LINE_WORDS 8 /* of a cache line */

/* A record starts with a word that has its kind, a detail, and the low bits of its ticks. Their
 * high bits are the era. */
#define POOL_KIND_BITS 4
#define POOL_DETAIL_BITS 18
#define POOL_TICK_BITS (64 - POOL_KIND_BITS - POOL_DETAIL_BITS)

enum pool_kind {
    POOL_ENTER, /* the detail of these six is the path */
    POOL_LEAVE,
    POOL_ENTER_CALL, /* of MPI. Its messages follow its exit */
    POOL_LEAVE_CALL,
    POOL_ENTER_CUT, /* a region goes on beneath another parent */
    POOL_LEAVE_CUT,
    POOL_COUNTS,  /* the detail is the number of values that follow */
    POOL_MESSAGE, /* the detail is an enum trace_kind; the fields of a message follow */
    POOL_GAP,     /* then its ticks, and the count of all that the thread has dropped so far */
    POOL_RESUME,  /* the detail is the innermost open path, or 0; then its ticks */
    POOL_ERA,     /* in place of the ticks */
    POOL_NEXT,    /* the detail is the block in which the stream goes on */
};

#define POOL_MESSAGE_WORDS 5

struct pool_header {
    uint64_t magic;
    uint64_t address; /* of the first block, in the process */
    uint32_t use_counter;
    uint32_t is_shrunk;   /* the process's limits allow less than was asked for */
    uint32_t strands;     /* those in use are the first so many */
    uint32_t notes_size;  /* bytes; raised after the note is whole */
    uint32_t blocks_back; /* changes whenever the collector gives one back */
    uint32_t reader;      /* the pid of the collector that has come last; others keep off */
};

/* How far a stream has been read. */
struct pool_place {
    uint32_t word; /* its number in the pool, plus 1; 0 before the stream's start */
    uint32_t era;
    uint64_t taken, dropped; /* the events before it */
};

/* One thread's stream. Each side writes only its own cache line. */
struct pool_strand {
    uint64_t head;    /* the address after its last whole record, in the process; 0 before any */
    uint64_t dropped; /* events that found no room */
    uint32_t first_block;
    uint32_t root; /* the thread's own path */

    _Alignas(64) struct pool_place places[2];
    uint32_t valid_place; /* the other one is where the next is written */
};

/* Where the parts of a pool are. It follows from the size, so neither side need trust the other. */
struct pool {
    struct pool_header *header;
    uint64_t *taken; /* a bit for each block */
    struct pool_strand *strands;
    char *notes; /* see trace_note.h */
    uint64_t *words;
    uint32_t strand_count, block_count, notes_room;
    size_t size;
};

/* `size` is from POOL_MIN_SIZE to POOL_MAX_SIZE. */
struct pool pool_at(void *memory, size_t size);

static inline uint64_t pool_word(enum pool_kind kind, uint32_t detail, uint64_t ticks)
{
    return ticks << (POOL_KIND_BITS + POOL_DETAIL_BITS) | (uint64_t)detail << POOL_KIND_BITS | kind;
}

static inline enum pool_kind pool_kind_of(uint64_t first)
{
    return (enum pool_kind)(first & ((1 << POOL_KIND_BITS) - 1));
}

static inline uint32_t pool_detail_of(uint64_t first)
{
    return (uint32_t)first >> POOL_KIND_BITS & ((1 << POOL_DETAIL_BITS) - 1);
}

static inline uint64_t pool_ticks_of(uint64_t first, uint64_t era)
{
    return era << POOL_TICK_BITS | first >> (POOL_KIND_BITS + POOL_DETAIL_BITS);
}
