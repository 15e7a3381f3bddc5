/* Reads one thread's stream out of a pool, trusting none of it, and packs its events.
 *
 * A wrapper knows a call's messages only after its exit. So what follows the entry of an MPI call
 * is held back for a while, and the messages go to their places: after the entry, or ahead of the
 * exit. */
#pragma once

#include "proto/trace_pool.h"
#include "sql/trace/packer.h"

#define LANE_HELD_WORDS 256

struct lane {
    const struct pool *pool;
    struct pool_strand *strand;
    struct pool_place place;
    bool is_broken; /* its stream makes no sense from here on */
    struct packer packer;

    enum {
        LANE_FLOWS,
        LANE_IN_CALL,
        LANE_AFTER_CALL, /* whose exit, with its counts, is held from `exit_at` on */
    } state;
    uint32_t held_count, held_events, exit_at;
    uint32_t counts_at, counts_end; /* the last counts that are held */
    uint64_t exit_ticks;
    uint64_t held[LANE_HELD_WORDS];
};

/* From where the last collector stopped. Full chunks go to `sealed`. */
struct lane *lane_create(const struct pool *pool, uint32_t thread, uint64_t image,
                         trace_records *sealed);
void lane_destroy(struct lane *lane);

/* Reads up to so many blocks, and gives them back. Without `keeps`, events are only counted.
 * Returns the number of words read. */
size_t lane_read(struct lane *lane, uint32_t most_blocks, bool keeps);

/* Packs what is held back. */
void lane_release(struct lane *lane);

/* The events that have been read and are in no sealed chunk yet. */
static inline uint64_t lane_unsealed(const struct lane *lane)
{
    return (uint64_t)lane->held_events + lane->packer.chunk.events;
}
