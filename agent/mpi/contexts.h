/* Communicators, windows and files, as things that ranks make collective calls on.
 *
 * Each has an id that all of its ranks work out alike, without a message: from the id of the one
 * that it was made from, and the number of the call that made it. Handles are words, so no ABI is
 * involved. */
#pragma once

#include "agent/mpi/call.h"
#include "agent/mpi/channels.h"
#include "agent/mpi/requests.h"
#include "proto/awaited.h"
#include "proto/rank_runs.h"

/* What only a trace needs of a communicator. */
struct traffic {
    bool is_defined;
    struct rank_runs ranks;     /* in MPI_COMM_WORLD */
    int first_peer, peer_count; /* among `ranks`: the group that messages go to */
    struct channels channels;
    struct flight *first, *last; /* receives that have no number yet, as they were posted */
};

struct context {
    struct arena_tally stand_in; /* its row, if it has none in the arena */
    struct arena_tally *row;
    uint32_t row_id;
    int holders, size;
    uint64_t id;
    struct traffic traffic;
};

/* One collective call. */
struct turn {
    struct context *context; /* NULL if we did not see it made */
    uint64_t ordinal;
};

extern uint64_t contexts_epoch __attribute__((visibility("hidden")));

/* `size` counts both groups of an intercommunicator. NULL without memory. */
struct context *contexts_add(word handle, uint64_t id, int size);

/* For one with the same ranks as that which the call was made on. */
void contexts_add_copy(word handle, struct turn turn);

void contexts_forget(word handle);

/* The id of what a collective call has made. `part` tells apart what one call makes for each. */
uint64_t contexts_derive_id(struct turn turn, uint64_t part);

/* The id of what only its own members have made. They all give the same `key`, and may give it
 * again for another. */
uint64_t contexts_next_id(uint64_t key);

/* Returns their new number. A locked instruction would wait for the stores to the trace. */
ALWAYS_INLINE int context_add_holders(struct context *context, int more)
{
    if (unlikely(load_relaxed(&requests_table.shared)))
        return __atomic_add_fetch(&context->holders, more, __ATOMIC_ACQ_REL);
    return context->holders += more;
}

/* Keeps it for a request, even if the program frees it. */
static inline struct context *context_hold(struct context *context)
{
    context_add_holders(context, 1);
    return context;
}

void context_release(struct context *context);

struct context *contexts_look_up(word handle);

/* Safe before a call, whatever the handle. NULL if it is new to us. */
ALWAYS_INLINE struct context *context_of(struct mpi_thread *own, word handle)
{
    uint64_t key = handle + load_acquire(&contexts_epoch);
    __auto_type known = &own->contexts[hash_spread32(handle) >> 27];
    if (unlikely(known->key != key))
        *known = (__typeof__(*known)){key, contexts_look_up(handle)};
    return known->context;
}

ALWAYS_INLINE uint32_t context_row_id(const struct context *context)
{
    return context ? context->row_id : 0;
}

/* MPI allows one collective call at a time on each, so the row has one writer. */
ALWAYS_INLINE struct turn context_take_turn(struct context *context, struct arena_path *path,
                                            int root)
{
    path_aim(path, aim_at_comm(context_row_id(context), true), ARENA_NO_PEER);
    if (unlikely(!context))
        return (struct turn){0};
    struct arena_tally *row = context->row;
    uint32_t region = path->region >> HISTORY_BITS ? 0 : path->region;
    arena_update_begin(&row->sequence);
    uint64_t ordinal = ++row->values[COMM_BEGUN];
    row->values[COMM_HISTORY] = row->values[COMM_HISTORY] << HISTORY_BITS | region;
    row->values[COMM_ROOT] = (uint64_t)(int64_t)root;
    arena_update_end(&row->sequence);
    return (struct turn){context, ordinal};
}

/* Before each collective call. It counts also while recording is paused, as others may go on. */
ALWAYS_INLINE struct turn call_take_turn(const struct call *call, word handle, int root)
{
    return context_take_turn(context_of(mpi_of(call->thread), handle), call->span.path, root);
}
