#include "collectd/counts.h"

#include <math.h>
#include <sys/param.h>

#include "proto/count.h"
#include "support/cleanup.h"

#define LARGEST ((uint64_t)INT64_MAX)
#define ESTIMATE (COUNT_MULTIPLEXED | COUNT_PARTIAL)

struct thread_count {
    uint64_t running; /* at its last probe */
    uint64_t set_aside;
    uint64_t outside, outside_flags;
    uint32_t innermost; /* the id of its deepest open path */
};

struct work {
    const struct profile *profile;
    struct path_count *counts;
    const uint64_t **values;      /* by a path's index; NULL if it has no tally */
    struct thread_count *threads; /* by number */
};

static uint64_t plus(uint64_t a, uint64_t b)
{
    return MIN(LARGEST, MIN(a, LARGEST) + MIN(b, LARGEST));
}

static uint64_t minus(uint64_t a, uint64_t b)
{
    return a - MIN(a, b);
}

/* Threads are numbered no higher than their rows. */
static struct thread_count *thread_of(const struct work *work, size_t index)
{
    return &work->threads[MIN(work->profile->paths.items[index].thread,
                              work->profile->paths.count)];
}

static bool is_open(const struct work *work, size_t index)
{
    return work->values[index][PATH_FLAGS] & COUNT_OPEN && work->profile->paths.items[index].opened;
}

static void gather(const struct work *work, uint32_t event)
{
    const struct profile *profile = work->profile;
    FOR_TALLIES (tally, profile, TALLY_PATH_COUNT) {
        if (tally->name == event && tally->path)
            work->values[tally->path - 1] = tally->values;
    }
    FOR_TALLIES (tally, profile, TALLY_THREAD_COUNT) {
        if (tally->name != event || !tally->path)
            continue;
        struct thread_count *thread = thread_of(work, tally->path - 1);
        thread->outside = tally->values[TOTAL_VALUE];
        thread->outside_flags = tally->values[TOTAL_FLAGS];
    }
    for (size_t i = 0; i < profile->paths.count; i++) {
        struct thread_count *thread = thread_of(work, i);
        if (!work->values[i])
            continue;
        thread->running = plus(thread->running, work->values[i][PATH_EXCLUSIVE]);
        if (!profile->paths.items[i].parent)
            thread->set_aside = work->values[i][PATH_SET_ASIDE];
        if (is_open(work, i) || !profile->paths.items[i].parent)
            thread->innermost = (uint32_t)i + 1;
    }
}

/* What came after a thread's last probe is that of the path which it was in. */
static struct path_count own_count(const struct work *work, size_t index)
{
    const struct thread_count *thread = thread_of(work, index);
    const uint64_t *values = work->values[index];
    uint64_t since = minus(thread->outside, plus(thread->running, thread->set_aside));
    uint64_t now = plus(thread->running, since), flags = values[PATH_FLAGS];
    struct path_count count = {.incl = values[PATH_INCLUSIVE], .excl = values[PATH_EXCLUSIVE]};
    if (is_open(work, index))
        count.incl = plus(count.incl, minus(now, values[PATH_AT_OPEN]));
    if (thread->innermost == index + 1) {
        count.excl = plus(count.excl, since);
        flags |= (thread->outside_flags & ESTIMATE) | (since ? COUNT_SEEN : 0);
    }
    if (!work->profile->paths.items[index].parent) {
        count.incl = plus(now, thread->set_aside);
        count.excl = plus(count.excl, thread->set_aside);
    }
    count.excl = MIN(count.excl, LARGEST);
    count.incl = MIN(MAX(count.incl, count.excl), LARGEST);
    count.is_known = flags & COUNT_SEEN;
    count.is_estimate = flags & ESTIMATE;
    return count;
}

/* What a throttled path's untimed calls have counted is in the exclusive count of its caller. Its
 * timed calls say how much that is, unless they mostly count their own probes: then time does. */
static uint64_t untimed_share(const struct work *work, const struct times *times, size_t index,
                              bool is_in_probes)
{
    const struct profile_path *path = &work->profile->paths.items[index];
    const struct path_times *own = &times->paths[index], *above = &times->paths[path->parent - 1];
    double available = (double)work->counts[path->parent - 1].excl, share = 0;
    if (is_in_probes && own->estimated_s > 0)
        share = available * own->estimated_s / (own->estimated_s + above->excl_s);
    else if (!is_in_probes && path->calls)
        share = (double)work->counts[index].incl * (double)path->extras.untimed_calls /
                (double)path->calls;
    return MIN((uint64_t)fmin(share + 0.5, available), work->counts[path->parent - 1].excl);
}

static void estimate_untimed(const struct work *work, const struct times *times, bool is_in_probes)
{
    for (size_t i = 0; i < work->profile->paths.count; i++) {
        const struct profile_path *path = &work->profile->paths.items[i];
        if (!path->extras.untimed_calls || !path->parent || !work->counts[i].is_known)
            continue;
        struct path_count *own = &work->counts[i], *above = &work->counts[path->parent - 1];
        uint64_t share = untimed_share(work, times, i, is_in_probes);
        above->excl -= share;
        own->excl = plus(own->excl, share);
        own->incl = plus(own->incl, share);
        own->is_estimate = above->is_estimate = true;
    }
}

struct path_count *counts_of(const struct profile *profile, const struct times *times,
                             const struct profile_tally *total)
{
    size_t count = profile->paths.count;
    AUTO_FREE const uint64_t **values = must_calloc(count, sizeof *values);
    AUTO_FREE struct thread_count *threads = must_calloc(count + 1, sizeof *threads);
    struct work work = {profile, must_calloc(count, sizeof *work.counts), values, threads};
    gather(&work, total->name);
    for (size_t i = 0; i < count; i++) {
        if (values[i])
            work.counts[i] = own_count(&work, i);
    }
    for (size_t i = count; i-- > 0;) {
        uint32_t parent = profile->paths.items[i].parent;
        if (parent && values[parent - 1]) {
            work.counts[parent - 1].is_known |= work.counts[i].is_known;
            work.counts[parent - 1].is_estimate |= work.counts[i].is_estimate;
        }
    }
    estimate_untimed(&work, times, total->values[TOTAL_FLAGS] & COUNT_IN_PROBES);
    return work.counts;
}
