#include "agent/core/peer.h"

#include "agent/core/quiet.h"

static uint64_t peer_key(int rank, enum peer_way way)
{
    return (uint64_t)rank * PEER_WAYS + way;
}

COLD static struct arena_peer *add(struct thread *thread, int rank, enum peer_way way)
{
    uint32_t id;
    QUIET;
    bool has_room = map_make_room(&thread->peers);
    tables_lock();
    struct arena_peer *peer = tables_next(ARENA_PEERS, 0, &id);
    if (peer && has_room && map_put(&thread->peers, peer_key(rank, way), peer)) {
        *peer = (struct arena_peer){
            .peer = (uint32_t)rank,
            .way = way,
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

struct arena_peer *peer_find_or_add(struct thread *thread, int rank, enum peer_way way)
{
    struct arena_peer *peer = map_get(&thread->peers, peer_key(rank, way));
    return *peer_recent(thread, rank, way) = peer ? peer : add(thread, rank, way);
}
