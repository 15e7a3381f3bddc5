/* Tallies: the figures that are not those of a call or a peer. All kinds share one table of the
 * arena, and reach the store the same way. */
#pragma once

#include <stdint.h>

#define TALLY_VALUES 6

/* The numbers are part of the arena and the protocol: append only. A collector keeps the kinds that
 * it does not know, and stores none of them. */
enum tally_kind {
    TALLY_NONE,
    TALLY_PROCESS_COUNT, /* `name` is an event; [0] its count so far; see count.h */
    TALLY_HEAP,          /* summed over its rows: [0] live bytes, [1] the most that ever were */
    TALLY_HEAP_SITE,     /* one thread's part in the blocks that `path` has allocated */
    TALLY_FILE_MOVES,    /* one thread's reads and writes; `name` is the file, and its kind */
    TALLY_FILE_OTHERS,   /* its other calls on that file */
    TALLY_PATH_COUNT,    /* see count.h */
    TALLY_THREAD_COUNT,
    TALLY_LOCK,        /* `path` is a call that waits for a lock or the like */
    TALLY_TEAM,        /* `path` is one thread's part of a parallel region */
    TALLY_COMM,        /* see awaited.h */
    TALLY_AWAITED,     /* the same; `path` is the thread's own row */
    TALLY_MPI_THREADS, /* any thread may call MPI; [0] the threads that the library has started */
};

enum {
    HEAP_SITE_ALLOCATIONS,
    HEAP_SITE_BYTES,
    HEAP_SITE_FREES,
    HEAP_SITE_FREED_BYTES,
    HEAP_SITE_MARK,    /* the process's high-water mark when the row last changed */
    HEAP_SITE_AT_MARK, /* the row's live bytes when that mark was reached */
};

enum {
    FILE_READS,
    FILE_READ_BYTES,
    FILE_READ_TICKS,
    FILE_WRITES,
    FILE_WRITE_BYTES,
    FILE_WRITE_TICKS,
};

enum {
    FILE_OPENS,
    FILE_OTHER_CALLS, /* opens too */
    FILE_OTHER_TICKS,
    FILE_IS_ESTIMATE, /* 1 if any of the file's calls was not timed */
};

/* A call that does not try first has only the first of these, as 0. */
enum {
    LOCK_IS_TRIED,
    LOCK_WAITS,
    LOCK_TICKS,
    LOCK_MOST_TICKS,
};

enum {
    TEAM_FORK,   /* the path of the thread that began the region; 0 in that thread */
    TEAM_MEMBER, /* OpenMP's number of the thread */
};

/* The sequence works as that of a path. Threads that share a row take turns by a lock of their own.
 */
struct arena_tally {
    uint32_t sequence;
    uint32_t kind;
    uint32_t path; /* or 0 */
    uint32_t name; /* a region, for its name and group; or 0 */
    uint64_t values[TALLY_VALUES];
} __attribute__((aligned(64)));
