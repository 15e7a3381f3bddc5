/* Tallies: the figures that are not those of a call or a peer. All kinds share one table of the
 * arena, and reach the store the same way. */
#pragma once

#include <stdint.h>

#define TALLY_VALUES 6

/* The numbers are part of the arena and the protocol: append only. A collector keeps the kinds that
 * it does not know, and stores none of them. */
enum tally_kind {
    TALLY_NONE,
    TALLY_PROCESS_COUNT, /* `name` is an event; [0] its count over all threads so far */
    TALLY_HEAP,          /* [0] bytes that are live, [1] the most that ever were */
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
