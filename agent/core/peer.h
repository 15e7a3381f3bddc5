/* Each thread's messages to and from each rank. */
#pragma once

#include "agent/core/path.h"

/* NULL, with the loss counted, if the table is full. */
struct arena_peer *peer_find_or_add(struct thread *thread, int rank, enum peer_way way);

/* Neighbours on other nodes are a power of two away. */
ALWAYS_INLINE struct arena_peer **peer_recent(struct thread *thread, int rank, enum peer_way way)
{
    return &thread
                ->recent_peers[way][(unsigned)(rank ^ rank >> 6) % LENGTH(thread->recent_peers[0])];
}

/* `rank` is in MPI_COMM_WORLD. Returns the row, or NULL as above. */
ALWAYS_INLINE struct arena_peer *peer_add_message(struct thread *thread, int rank,
                                                  enum peer_way way, uint64_t bytes)
{
    struct arena_peer *peer = *peer_recent(thread, rank, way);
    if (unlikely(!peer || peer->peer != (uint32_t)rank) &&
        !(peer = peer_find_or_add(thread, rank, way)))
        return NULL;
    arena_update_begin(&peer->sequence);
    peer->messages++;
    peer->bytes += bytes;
    if (unlikely(bytes < peer->min_bytes))
        peer->min_bytes = bytes;
    if (unlikely(bytes > peer->max_bytes))
        peer->max_bytes = bytes;
    arena_update_end(&peer->sequence);
    return peer;
}

/* Counts a message for its peer and for its path. One like the path's last needs no look-up. */
ALWAYS_INLINE void peer_add_message_of(struct thread *thread, struct arena_path *path, int rank,
                                       enum peer_way way, uint64_t bytes)
{
    uint32_t traffic = (uint32_t)rank * PEER_WAYS + way + 1;
    struct arena_sizes *sizes = &tables.sizes[path->sizes];
    struct arena_last_message *last = &sizes->last[way == PEER_RECEIVED];
    if (likely(last->bytes == bytes) && likely(last->traffic == traffic)) {
        struct arena_peer *peer = last->row;
        arena_update_begin(&path->sequence);
        path->bytes += bytes;
        sizes->messages[last->bucket]++;
        arena_update_end(&path->sequence);
        arena_update_begin(&peer->sequence);
        peer->messages++;
        peer->bytes += bytes;
        arena_update_end(&peer->sequence);
        return;
    }
    path_add_message(path, bytes);
    struct arena_peer *peer = peer_add_message(thread, rank, way, bytes);
    if (likely(peer) && likely(sizes != tables.sizes))
        *last = (struct arena_last_message){bytes, traffic, arena_bucket(bytes), peer};
}
