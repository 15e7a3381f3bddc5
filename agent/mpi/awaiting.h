/* States in the arena what a call waits for, where that is more than one receive's peer and tag.
 * proto/awaited.h has the form. */
#pragma once

#include "agent/mpi/contexts.h"

/* What the requests wait for that requests.h does not follow, such as MPI_Isend's. Nothing is ever
 * removed: each call that makes such a request overwrites what its handle meant before. */
struct hint {
    word handle;
    uint64_t awaited;
};

extern struct hint hints[4096] __attribute__((visibility("hidden")));

ALWAYS_INLINE struct hint *hint_place(word handle)
{
    return &hints[(hash_spread(handle) >> 40) % LENGTH(hints)];
}

ALWAYS_INLINE void hint_set(word handle, uint64_t awaited)
{
    store_relaxed(&hint_place(handle)->awaited, awaited);
    store_relaxed(&hint_place(handle)->handle, handle);
}

ALWAYS_INLINE uint64_t awaited_unknown(void)
{
    return awaited_pack(AWAITED_UNKNOWN, 0, 0);
}

ALWAYS_INLINE uint64_t hint_for(word handle)
{
    const struct hint *hint = hint_place(handle);
    return load_relaxed(&hint->handle) == handle ? load_relaxed(&hint->awaited) : awaited_unknown();
}

ALWAYS_INLINE uint64_t awaited_turn(struct turn turn)
{
    return awaited_pack(AWAITED_COLLECTIVE, context_row_id(turn.context), (int32_t)turn.ordinal);
}

/* The thread's list, while it is written. */
struct awaiting {
    struct thread *thread;
    uint64_t *next, *end; /* in `row` */
    struct arena_tally *row;
    size_t rows;
};

/* False if there is no room. */
bool awaiting_next_row(struct awaiting *list, uint64_t awaited);

ALWAYS_INLINE void call_aim_at_list(const struct call *call)
{
    path_aim(call->span.path, AIM_LISTED, ARENA_NO_PEER);
}

ALWAYS_INLINE struct awaiting awaiting_begin(struct thread *thread)
{
    struct arena_tally *row = mpi_of(thread)->awaited[0];
    if (unlikely(!row))
        return (struct awaiting){.thread = thread};
    arena_update_begin(&row->sequence);
    return (struct awaiting){thread, row->values, row->values + TALLY_VALUES, row, 1};
}

ALWAYS_INLINE void awaiting_add(struct awaiting *list, uint64_t awaited)
{
    if (awaited && (likely(list->next != list->end) || awaiting_next_row(list, awaited)))
        *list->next++ = awaited;
}

ALWAYS_INLINE void awaiting_end(struct awaiting *list)
{
    if (likely(list->next != list->end) || awaiting_next_row(list, AWAITED_NOTHING))
        *list->next = AWAITED_NOTHING;
    if (likely(list->row))
        arena_update_end(&list->row->sequence);
}
