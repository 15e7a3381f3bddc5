#include "cli/perfq/live/waits.h"

#include <math.h>
#include <string.h>

#include "support/text.h"

#define SLOWEST_BYTES_PER_S 10e6
#define UNRECEIVED_S 1.0
#define OFF_CORE_S 1.0 /* a rank can be off its core for a while, with its message at hand */
#define LEAST_CPU_SHARE 0.05
#define UNCOUNTED_S 10.0
#define UNSIZED_S 30.0

double patience_for(double bytes)
{
    return LONG_WAIT_S + fmax(bytes, 0) / SLOWEST_BYTES_PER_S;
}

static bool ends_requests(const struct census_thread *thread)
{
    return text_starts_with(thread->call, "MPI_Wait") || text_starts_with(thread->call, "MPI_Test");
}

#define FOR_AWAITED(each, thread, rank)                                                \
    for (const struct census_thread *thread = (rank)->threads.items;                   \
         thread && thread < (rank)->threads.items + (rank)->threads.count; thread++)   \
        for (const struct awaited *each = thread->call ? thread->awaited.items : NULL; \
             each && each < thread->awaited.items + thread->awaited.count; each++)

static bool takes(const struct awaited *receive, int64_t sender, int64_t tag)
{
    return (receive->kind == AWAITED_ANY ||
            (receive->kind == AWAITED_RECEIVE && receive->peer == sender)) &&
           (receive->tag < 0 || receive->tag == tag);
}

static int64_t count_receives_from(const struct census_thread *thread, int64_t peer)
{
    int64_t count = 0;
    for (size_t i = 0; i < thread->awaited.count; i++)
        count += thread->awaited.items[i].kind == AWAITED_RECEIVE &&
                 thread->awaited.items[i].peer == peer;
    return count;
}

static void judge_receive(struct wait *wait, const struct census_rank *rank,
                          const struct census_thread *own, const struct census_rank *peer)
{
    int64_t uncounted = 0; /* a blocking send is counted when it returns */
    FOR_AWAITED (other, thread, peer) {
        if (other->kind == AWAITED_SEND && other->peer == rank->rank) {
            wait->is_met |= takes(wait->awaited, peer->rank, other->tag);
            uncounted += !ends_requests(thread);
        }
    }
    if (!rank->has_exchanges || !peer->has_exchanges) {
        wait->patience_s = UNCOUNTED_S;
        return;
    }
    struct census_exchange out = census_exchange(peer, rank->rank);
    struct census_exchange in = census_exchange(rank, peer->rank);
    wait->unreceived = out.sent > in.received ? out.sent - in.received : 0;
    wait->is_pending = wait->unreceived + uncounted < count_receives_from(own, peer->rank);
    wait->is_counted = wait->is_pending && in.received <= out.sent;
    if (wait->unreceived)
        wait->patience_s = UNRECEIVED_S + patience_for(out.sent_bytes - in.received_bytes) +
                           (rank->cpu_share < LEAST_CPU_SHARE ? OFF_CORE_S : 0);
}

/* False if the peer has received it. */
static bool judge_send(struct wait *wait, const struct census_rank *rank,
                       const struct census_thread *own, const struct census_rank *peer)
{
    int64_t waited_for = 0;
    FOR_AWAITED (other, thread, peer) {
        wait->is_met |= takes(other, rank->rank, wait->awaited->tag);
        waited_for +=
            ends_requests(thread) && (other->kind == AWAITED_RECEIVE || other->kind == AWAITED_ANY);
    }
    /* It may be flowing into a receive that the peer has posted and does not wait for yet. */
    if (peer->open_receives > waited_for)
        wait->patience_s = UNSIZED_S;
    if (!rank->has_exchanges || !peer->has_exchanges)
        return true;
    int64_t unreceived = census_exchange(rank, peer->rank).sent + !ends_requests(own) -
                         census_exchange(peer, rank->rank).received;
    wait->is_counted = own->awaited.count == 1 && unreceived == 1;
    return own->awaited.count == 1 || unreceived > 0;
}

static bool judge(struct hang *hang, struct wait *wait, const struct standing *standing,
                  const struct census_thread *thread)
{
    const struct census_rank *rank = standing->rank;
    enum awaited_kind kind = wait->awaited ? wait->awaited->kind : AWAITED_COLLECTIVE;
    if (kind == AWAITED_COLLECTIVE || kind == AWAITED_ANY) {
        struct gathering *gathering = wait->gathering =
            gatherings_join(&hang->gatherings, hang->census, rank, thread, wait->awaited);
        wait->is_pending = gathering->needs_all && gathering->missing.ranges.count > 0;
        if (kind == AWAITED_ANY)
            wait->patience_s =
                rank->has_exchanges ? patience_for(standing->unreceived_bytes) : UNCOUNTED_S;
        return true;
    }
    const struct census_rank *peer = census_rank(hang->census, wait->awaited->peer);
    if (peer && kind == AWAITED_RECEIVE)
        judge_receive(wait, rank, thread, peer);
    bool is_open = !peer || kind != AWAITED_SEND || judge_send(wait, rank, thread, peer);
    wait->is_pending &= !wait->is_met;
    return is_open;
}

static void keep_pending(struct waiter *waiter)
{
    size_t kept = 0;
    for (size_t i = 0; i < waiter->waits.count; i++) {
        if (waiter->waits.items[i].is_pending)
            waiter->waits.items[kept++] = waiter->waits.items[i];
    }
    waiter->needs_all = kept > 0;
    waiter->waits.count = kept ? kept : waiter->waits.count;
}

struct waiter waiter_of(struct hang *hang, const struct standing *standing,
                        const struct census_thread *thread)
{
    struct waiter waiter = {.thread = thread};
    if (!thread->call)
        return waiter;
    bool finalizes = thread_finalizes(thread);
    for (size_t i = 0; i < (finalizes ? 1 : thread->awaited.count); i++) {
        struct wait wait = {finalizes ? NULL : &thread->awaited.items[i],
                            .patience_s = LONG_WAIT_S};
        if (judge(hang, &wait, standing, thread))
            *array_push(&waiter.waits) = wait;
    }
    if (!strstr(thread->call, "any") && !strstr(thread->call, "some"))
        keep_pending(&waiter);
    for (size_t i = 0; !waiter.needs_all && i < waiter.waits.count; i++)
        waiter.waits.items[i].is_counted &= !waiter.waits.items[i].unreceived;
    return waiter;
}
