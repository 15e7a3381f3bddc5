#include "collectd/cadence.h"

#include <math.h>
#include <stdlib.h>

#define FILES_PER_S 100.0
#define BYTES_PER_S 50e6
#define DIGEST_SHARE 0.5 /* of the bytes, at most */
#define SHORTEST_S 2.0
#define LONGEST_UNSTORED_S 5.0
#define DIGESTS_PER_WHOLE 5
#define BUSY_SHARE 0.03 /* of a core; writing gets what the event loop leaves */
#define LEAST_WRITING_SHARE 0.0125
#define LONGEST_REST_S 60.0
#define JITTER 0.1
#define FEW_NODES 16 /* so many may publish in the same moment */
#define REDRAW_FACTOR 1.5
#define TIMER_SLACK_S 0.01

static double of_all_nodes(const struct burden *burden, size_t size)
{
    return (double)burden->nodes * (double)size;
}

/* What the digests leave. Before the first, they may take all of their share. */
static double whole_bytes_per_s(const struct burden *burden, double digest_s)
{
    if (!burden->digest_size)
        return BYTES_PER_S * (1 - DIGEST_SHARE);
    return BYTES_PER_S - of_all_nodes(burden, burden->digest_size) / digest_s;
}

struct cadence cadence_for(const struct burden *burden)
{
    double writing_share = fmax(BUSY_SHARE - burden->loop_share, LEAST_WRITING_SHARE);
    double rest_s = fmin(burden->save_s / writing_share, LONGEST_REST_S);
    double share_s = fmax((double)burden->nodes / FILES_PER_S,
                          of_all_nodes(burden, burden->digest_size) / (DIGEST_SHARE * BYTES_PER_S));
    struct cadence cadence;
    cadence.digest_s = fmax(fmax(SHORTEST_S, share_s), rest_s);
    cadence.store_s = fmax(fmin(cadence.digest_s, LONGEST_UNSTORED_S), rest_s);
    cadence.whole_s =
        fmax(DIGESTS_PER_WHOLE * cadence.digest_s, of_all_nodes(burden, burden->whole_size) /
                                                       whole_bytes_per_s(burden, cadence.digest_s));
    return cadence;
}

/* Nodes start at the same time, so each draws its place in both cycles. That in the longer one is
 * a fraction, which keeps the nodes apart however the files grow. */
static void start(struct schedule *schedule, const struct burden *burden, double now)
{
    bool are_many = burden->nodes > FEW_NODES;
    schedule->publish_at = are_many ? now + cadence_for(burden).digest_s * drand48() : now;
    schedule->whole_credit = are_many ? drand48() : 0;
}

static bool can_all_start_whole(const struct burden *burden, double digest_s)
{
    double bytes = of_all_nodes(burden, burden->whole_size);
    return burden->nodes <= FEW_NODES ||
           (bytes > 0 && bytes <= digest_s * whole_bytes_per_s(burden, digest_s));
}

static enum save publish(struct schedule *schedule, const struct burden *burden, double now)
{
    struct cadence cadence = cadence_for(burden);
    bool is_first = !schedule->has_published;
    schedule->has_published = true;
    schedule->publish_at = now + cadence.digest_s * (1 + JITTER * (2 * drand48() - 1));
    if (is_first && can_all_start_whole(burden, cadence.digest_s))
        return SAVE_WHOLE;
    if (burden->whole_size)
        schedule->whole_credit += cadence.digest_s / cadence.whole_s;
    if (schedule->whole_credit < 1 - 1e-9)
        return SAVE_DIGEST;
    schedule->whole_credit -= 1;
    return SAVE_WHOLE;
}

enum save schedule_tick(struct schedule *schedule, const struct burden *burden, double now)
{
    /* A node whose ranks were still coming has taken the job for a larger one. */
    double longest_s = cadence_for(burden).digest_s * (1 + JITTER);
    if (schedule->publish_at == 0 || schedule->publish_at > now + REDRAW_FACTOR * longest_s)
        start(schedule, burden, now);
    enum save what =
        now + TIMER_SLACK_S >= schedule->publish_at ? publish(schedule, burden, now) : SAVE_STORE;

    /* Stores divide the time until the next publish evenly. */
    double left_s = schedule->publish_at - now;
    schedule->tick_at = now + left_s / fmax(1, round(left_s / cadence_for(burden).store_s));
    return what;
}

double schedule_promise_s(const struct schedule *schedule, const struct burden *burden, double now)
{
    struct cadence cadence = cadence_for(burden);
    return fmax(schedule->publish_at - now, cadence.digest_s * (1 + JITTER)) +
           cadence.store_s * (1 + JITTER);
}
