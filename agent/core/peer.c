#include "agent/core/peer.h"

static uint64_t peer_key(int rank, bool received)
{
    return (uint64_t)rank * 2 + received;
}

COLD static struct arena_peer *add(struct thread *thread, int rank, bool received)
{
    uint32_t id;
    tables_lock();
    struct arena_peer *peer = tables_next(ARENA_PEERS, 0, &id);
    if (peer && map_put(&thread->peers, peer_key(rank, received), peer)) {
        *peer = (struct arena_peer){
            .peer = (uint32_t)rank,
            .received = received,
            .min_bytes = UINT64_MAX,
        };
        tables_publish(ARENA_PEERS);
    } else {
        tables_count_loss(peer ? LOSS_NO_MEMORY : LOSS_PEER_MESSAGES);
        peer = NULL;
    }
    tables_unlock();
    return peer;
}

struct arena_peer *peer_find_or_add(struct thread *thread, int rank, bool received)
{
    struct arena_peer *peer = map_get(&thread->peers, peer_key(rank, received));
    return *peer_recent(thread, rank, received) = peer ? peer : add(thread, rank, received);
}
