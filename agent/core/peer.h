/* Each thread's messages to and from each rank. */
#pragma once

#include "agent/core/thread.h"

/* NULL, with the loss counted, if the table is full. */
struct arena_peer *peer_add(struct thread *thread, int rank, bool received);

ALWAYS_INLINE uint64_t peer_key(int rank, bool received)
{
    return (uint64_t)rank * 2 + received;
}

/* `rank` is in MPI_COMM_WORLD. */
ALWAYS_INLINE void peer_add_message(struct thread *thread, int rank, bool received, uint64_t bytes)
{
    struct arena_peer *peer = map_get(&thread->peers, peer_key(rank, received));
    if (unlikely(!peer) && !(peer = peer_add(thread, rank, received)))
        return;
    arena_update_begin(&peer->sequence);
    store_relaxed(&peer->messages, peer->messages + 1);
    store_relaxed(&peer->bytes, peer->bytes + bytes);
    if (unlikely(bytes < peer->min_bytes))
        store_relaxed(&peer->min_bytes, bytes);
    if (unlikely(bytes > peer->max_bytes))
        store_relaxed(&peer->max_bytes, bytes);
    arena_update_end(&peer->sequence);
}
