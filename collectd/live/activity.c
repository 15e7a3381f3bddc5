#include "collectd/live/activity.h"

#include <math.h>
#include <string.h>

#include "collectd/live/tasks.h"
#include "collectd/times.h"
#include "support/cleanup.h"
#include "support/proc.h"
#include "support/text.h"

#define LEAST_LOOK_NS 500000000
#define LEAST_RATED_NS 900000000

enum role {
    ROLE_NONE,
    ROLE_QUERY, /* says nothing of progress */
    ROLE_POLL,
    ROLE_FINALIZE,
    ROLE_WORK,
};

/* One thread's part of a pass over the paths. */
struct sums {
    uint32_t root, innermost, poll;
    uint64_t progress, polls;
    bool communicates;
};

bool path_communicates(const struct profile *profile, const struct profile_path *path)
{
    const char *group = profile_group(profile, path->region);
    return strcmp(group, "mpi") == 0 || strcmp(group, "shmem") == 0;
}

static enum role role_of(const struct profile *profile, uint32_t region)
{
    static const struct {
        const char *start;
        enum role role;
    } roles[] = {
        {"MPI_Test", ROLE_POLL},         {"MPI_Iprobe", ROLE_POLL},
        {"MPI_Improbe", ROLE_POLL},      {"MPI_Request_get_status", ROLE_POLL},
        {"MPI_Parrived", ROLE_POLL},     {"MPI_Win_test", ROLE_POLL},
        {"MPI_Comm_rank", ROLE_QUERY},   {"MPI_Comm_size", ROLE_QUERY},
        {"MPI_Finalize", ROLE_FINALIZE},
    };
    if (!path_communicates(profile, &(struct profile_path){.region = region}))
        return ROLE_NONE;
    for (size_t i = 0; i < LENGTH(roles); i++) {
        if (text_starts_with(profile_name(profile, region), roles[i].start))
            return roles[i].role;
    }
    return ROLE_WORK;
}

static void add_path(struct sums *sums, const struct observer *observer, uint32_t id,
                     const struct profile_path *path)
{
    enum role role = observer->roles.items[path->region];
    uint64_t calls = path->calls + path->extras.untimed_calls;
    if (!path->parent && path->opened)
        sums->root = sums->innermost = id;
    else if (path->opened && path->parent == sums->innermost)
        sums->innermost = id;
    sums->communicates |= role != ROLE_NONE;
    /* A receive that a poll has ended shows in the bytes of the call that posted it. */
    if (role >= ROLE_FINALIZE)
        sums->progress += calls + path->bytes;
    if (role == ROLE_POLL && calls > observer->calls.items[id] + sums->polls) {
        sums->polls = calls - observer->calls.items[id];
        sums->poll = id;
    }
}

static struct thread_activity next_state(struct thread_activity thread, const struct sums *sums,
                                         const struct observer *observer, uint64_t now, bool is_due)
{
    thread.root = sums->root;
    thread.innermost = sums->innermost;
    if (sums->progress != thread.progress || !thread.still_since) {
        thread.progress = sums->progress;
        thread.still_since = now;
        thread.poll = 0;
    } else if (sums->poll && thread.still_since <= observer->looked.ticks) {
        thread.polls_since = thread.poll ? thread.polls_since : observer->looked.ticks;
        thread.poll = sums->poll;
        thread.has_skipped_look = false;
    } else if (is_due) {
        /* Once is not enough: it may be off its core, or have been killed since the last look. */
        thread.poll = thread.has_skipped_look ? 0 : thread.poll;
        thread.has_skipped_look = true;
    }
    return thread;
}

static void forget_stillness(struct activity *activity)
{
    activity->is_stopped = false;
    activity->asleep[0] = '\0';
}

static void follow_threads(struct activity *activity, const struct observer *observer,
                           const struct profile *profile, bool is_due)
{
    /* Threads are numbered no higher than their rows. */
    size_t count = 1;
    for (size_t i = 0; i < profile->paths.count; i++) {
        uint32_t thread = profile->paths.items[i].thread;
        count = thread >= count && thread < profile->paths.count ? thread + 1 : count;
    }
    AUTO_FREE struct sums *sums = must_calloc(count, sizeof *sums);
    for (uint32_t id = 1; id <= profile->paths.count; id++) {
        const struct profile_path *path = &profile->paths.items[id - 1];
        if (path->thread < count)
            add_path(&sums[path->thread], observer, id, path);
        activity->has_finalized |=
            observer->roles.items[path->region] == ROLE_FINALIZE && path->calls;
    }

    AUTO_FREE struct thread_activity *before = must_calloc(count, sizeof *before);
    for (size_t i = 0; i < activity->threads.count; i++) {
        if (activity->threads.items[i].thread < count)
            before[activity->threads.items[i].thread] = activity->threads.items[i];
    }
    if (sums[0].progress != before[0].progress)
        forget_stillness(activity);
    activity->threads.count = 0;
    for (uint32_t i = 0; i < count; i++) {
        before[i].thread = i;
        if (sums[i].root && (i == 0 || sums[i].communicates))
            *array_push(&activity->threads) =
                next_state(before[i], &sums[i], observer, profile->now.ticks, is_due);
    }
}

void activity_follow(struct activity *activity, struct observer *observer,
                     const struct profile *profile)
{
    while (observer->roles.count <= profile->regions.count) {
        enum role role = role_of(profile, (uint32_t)observer->roles.count);
        *array_push(&observer->roles) = (uint8_t)role;
    }
    array_reserve(&observer->calls, profile->paths.count + 1);
    bool is_due = profile->now.monotonic_ns >= observer->looked.monotonic_ns + LEAST_LOOK_NS;
    follow_threads(activity, observer, profile, is_due);
    if (!is_due)
        return;
    observer->looked = profile->now;
    for (size_t i = 0; i < profile->paths.count; i++)
        observer->calls.items[i + 1] =
            profile->paths.items[i].calls + profile->paths.items[i].extras.untimed_calls;
}

static struct rates totals_of(const struct profile *profile, pid_t pid)
{
    uint64_t cpu_ns;
    struct times times = times_of(profile, NULL);
    free(times.paths);
    struct rates totals = {
        .mpi_share = times.mpi_s,
        .cpu_share = proc_cpu_ns(pid, &cpu_ns) ? (double)cpu_ns / 1e9 : NAN,
    };
    for (size_t i = 0; i < profile->peers.count; i++) {
        if (profile->peers.items[i].way == PEER_SENT) {
            totals.messages += (double)profile->peers.items[i].messages;
            totals.bytes += (double)profile->peers.items[i].bytes;
        }
    }
    return totals;
}

/* A running process's rows are not all from one instant, so a total can dip. */
static double rate(double now, double before, double seconds, double most)
{
    return isnan(now - before) ? NAN : fmin(fmax(0, (now - before) / seconds), most);
}

static void measure_rates(struct activity *activity, struct observer *observer,
                          const struct profile *profile, pid_t pid)
{
    uint64_t since_ns = observer->rated_ns ? observer->rated_ns : profile->start.monotonic_ns;
    if (profile->now.monotonic_ns <= since_ns) {
        if (!observer->rated_ns)
            activity->rates = (struct rates){NAN, NAN, NAN, NAN};
        return;
    }
    if (observer->rated_ns && profile->now.monotonic_ns < since_ns + LEAST_RATED_NS)
        return;
    double seconds = (double)(profile->now.monotonic_ns - since_ns) / 1e9;
    struct rates now = totals_of(profile, pid), *before = &observer->totals;
    activity->rates = (struct rates){
        .mpi_share = rate(now.mpi_share, before->mpi_share, seconds, 1),
        .cpu_share = rate(now.cpu_share, before->cpu_share, seconds, INFINITY),
        .messages = rate(now.messages, before->messages, seconds, INFINITY),
        .bytes = rate(now.bytes, before->bytes, seconds, INFINITY),
    };
    *before = now;
    observer->rated_ns = profile->now.monotonic_ns;
}

static bool has_still_thread(const struct activity *activity, const struct profile *profile)
{
    for (size_t i = 0; i < activity->threads.count; i++) {
        if (activity->threads.items[i].still_since < profile->now.ticks)
            return true;
    }
    return false;
}

void activity_measure(struct activity *activity, struct observer *observer,
                      const struct profile *profile, pid_t pid)
{
    activity_follow(activity, observer, profile);
    measure_rates(activity, observer, profile, pid);
    activity->rss_bytes = proc_memory(pid).rss_bytes;
    if (!activity->rss_bytes) /* it is dying, and what it did before says more */
        return;
    forget_stillness(activity);
    if (!has_still_thread(activity, profile))
        return;
    activity->is_stopped = tasks_state(pid, activity->asleep, sizeof activity->asleep);
    FOR_TALLIES (threads, profile, TALLY_MPI_THREADS)
        activity->own_threads = tasks_count(pid) - (int)(threads->values[0] & INT16_MAX);
}

struct activity activity_copy(const struct activity *activity)
{
    struct activity copy = *activity;
    copy.threads.items =
        must_copy(activity->threads.items, activity->threads.count * sizeof *copy.threads.items);
    copy.threads.capacity = copy.threads.count;
    return copy;
}

void activity_clear(struct activity *activity)
{
    free(activity->threads.items);
    *activity = (struct activity){0};
}

void observer_clear(struct observer *observer)
{
    free(observer->roles.items);
    free(observer->calls.items);
    *observer = (struct observer){0};
}
