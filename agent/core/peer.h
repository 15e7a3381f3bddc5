/* Each thread's messages to and from each rank. */
#pragma once

#include "agent/core/thread.h"

/* NULL, with the loss counted, if the table is full. */
struct arena_peer *peer_find_or_add(struct thread *thread, int rank, enum peer_way way);

/* Neighbours on other nodes are a power of two away. */
ALWAYS_INLINE struct arena_peer **peer_recent(struct thread *thread, int rank, enum peer_way way)
{
    return &thread
                ->recent_peers[way][(unsigned)(rank ^ rank >> 6) % LENGTH(thread->recent_peers[0])];
}

/* `rank` is in MPI_COMM_WORLD. */
ALWAYS_INLINE void peer_add_message(struct thread *thread, int rank, enum peer_way way,
                                    uint64_t bytes)
{
    struct arena_peer *peer = *peer_recent(thread, rank, way);
    if (unlikely(!peer || peer->peer != (uint32_t)rank) &&
        !(peer = peer_find_or_add(thread, rank, way)))
        return;
    arena_update_begin(&peer->sequence);
    peer->messages++;
    peer->bytes += bytes;
    if (unlikely(bytes < peer->min_bytes))
        peer->min_bytes = bytes;
    if (unlikely(bytes > peer->max_bytes))
        peer->max_bytes = bytes;
    arena_update_end(&peer->sequence);
}
