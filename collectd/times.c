#include "collectd/times.h"

#include <math.h>
#include <string.h>

#include "collectd/teams.h"
#include "support/cleanup.h"

static double open_ticks(const struct profile *profile, const struct profile_path *path)
{
    return path->opened && profile->now.ticks > path->opened
               ? (double)(profile->now.ticks - path->opened)
               : 0;
}

/* A sample includes part of its own probes, which the untimed calls were spared. That would be most
 * of a tiny function. MPI calls keep it, so that their times do not depend on throttling. */
static double estimated_ticks(const struct profile *profile, const struct profile_path *path)
{
    const struct arena_extras *extras = &path->extras;
    if (!extras->samples)
        return 0;
    double mean = (double)extras->sample_ticks / (double)extras->samples;
    if (strcmp(profile_group(profile, path->region), "mpi") != 0)
        mean = fmax(0, mean - (double)profile->costs.inner / ARENA_COST_CALLS);
    return mean * (double)extras->untimed_calls;
}

static struct path_times own_times(const struct profile *profile, const struct profile_path *path,
                                   double tick_s)
{
    double open_s = open_ticks(profile, path) * tick_s;
    struct path_times times = {
        .calls = path->calls + (path->opened != 0) + path->extras.recursions +
                 path->extras.untimed_calls,
        .subrs = path->extras.recursive_subrs,
        .estimated_s = estimated_ticks(profile, path) * tick_s,
        .shifted_s = (double)(int64_t)path->extras.shifted_ticks * tick_s,
        .is_estimate = path->extras.untimed_calls,
        .incl_s = (double)path->ticks * tick_s + open_s,
        .min_s = path->calls ? (double)path->min_ticks * tick_s : NAN,
        .max_s = path->calls ? (double)path->max_ticks * tick_s : NAN,
    };
    if (path->opened)
        times.max_s = fmax(times.max_s, open_s);
    return times;
}

/* Estimates must leave a tree that adds up. A throttled path takes at least the time that was
 * measured beneath it, and the estimates beneath a path share what is left of its own time. */
static void fit_estimates(const struct profile *profile, struct path_times *times)
{
    size_t count = profile->paths.count;
    AUTO_FREE struct {
        double measured_s, estimated_s, share;
    } *beneath = must_calloc(count + 1, sizeof *beneath);
    for (size_t id = count; id > 0; id--) {
        const struct profile_path *path = &profile->paths.items[id - 1];
        struct path_times *own = &times[id - 1];
        beneath[id].measured_s -= own->shifted_s;
        double least_s =
            path->extras.untimed_calls ? fmax(0, beneath[id].measured_s - own->incl_s) : 0;
        own->estimated_s = fmax(0, own->estimated_s - least_s);
        beneath[path->parent].measured_s += own->incl_s += least_s;
        beneath[path->parent].estimated_s += own->estimated_s;
    }
    beneath[0].share = 1;
    for (size_t id = 1; id <= count; id++) {
        struct path_times *own = &times[id - 1];
        own->incl_s += own->estimated_s *= beneath[profile->paths.items[id - 1].parent].share;
        double room_s = fmax(0, own->incl_s - beneath[id].measured_s);
        beneath[id].share = room_s < beneath[id].estimated_s ? room_s / beneath[id].estimated_s : 1;
    }
}

static void take_off_children(const struct profile *profile, struct path_times *times)
{
    for (size_t i = profile->paths.count; i-- > 0;) {
        const struct profile_path *path = &profile->paths.items[i];
        /* A running process's rows are not all from one instant, so this can dip below 0. */
        times[i].excl_s = fmax(0, times[i].excl_s + times[i].incl_s + times[i].shifted_s);
        if (path->parent) {
            struct path_times *parent = &times[path->parent - 1];
            parent->excl_s -= times[i].incl_s;
            parent->subrs += times[i].calls - path->extras.recursions;
            parent->is_estimate |= path->extras.untimed_calls != 0;
        }
    }
}

/* Between parallel regions, OpenMP's workers are idle. That is none of the program's time. */
static void take_off_idle_workers(const struct profile *profile, struct path_times *times)
{
    FOR_TALLIES (tally, profile, TALLY_TEAM) {
        uint32_t above =
            team_fork(profile, tally) ? profile->paths.items[tally->path - 1].parent : 0;
        if (above > 1 && !profile->paths.items[above - 1].parent) {
            struct path_times *own = &times[above - 1];
            own->incl_s -= own->excl_s;
            own->excl_s = 0;
            own->min_s = own->max_s = NAN;
        }
    }
}

static void add_up_probes(const struct profile *profile, struct times *times, double tick_s)
{
    double timed = 0, untimed = 0;
    for (size_t i = 0; i < profile->paths.count; i++) {
        const struct profile_path *path = &profile->paths.items[i];
        timed += path->parent ? (double)path->calls : 0;
        untimed += (double)(path->extras.untimed_calls + path->extras.recursions);
    }
    times->timed_probe_s = (double)profile->costs.timed / ARENA_COST_CALLS * tick_s;
    times->untimed_probe_s = (double)profile->costs.untimed / ARENA_COST_CALLS * tick_s;
    times->probe_s = timed * times->timed_probe_s + untimed * times->untimed_probe_s;
}

static uint32_t region_of(const struct profile_path *path, const uint32_t *same)
{
    return same ? same[path->region] : path->region;
}

/* A walk down the tree that counts how often each region is open. It is not recursive, since
 * paths can be as deep as the program's own stack. */
static void mark_outermost(const struct profile *profile, const uint32_t *same,
                           struct path_times *times)
{
    size_t count = profile->paths.count;
    const struct profile_path *paths = profile->paths.items;
    AUTO_FREE uint32_t *child = must_calloc(count + 1, sizeof *child);
    AUTO_FREE uint32_t *sibling = must_calloc(count + 1, sizeof *sibling);
    AUTO_FREE uint32_t *open = must_calloc(profile->regions.count + 1, sizeof *open);
    for (uint32_t id = 1; id <= count; id++) {
        sibling[id] = child[paths[id - 1].parent];
        child[paths[id - 1].parent] = id;
    }
    for (uint32_t id = 0; id || child[0];) {
        uint32_t next = child[id];
        if (next) {
            child[id] = sibling[next];
            times[next - 1].outermost = open[region_of(&paths[next - 1], same)]++ == 0;
        } else {
            open[region_of(&paths[id - 1], same)]--;
        }
        id = next ? next : paths[id - 1].parent;
    }
}

/* To a rank's balance of computing and communicating, OpenSHMEM is the same. */
static bool is_mpi(const struct profile *profile, const struct profile_path *path)
{
    const char *group = profile_group(profile, path->region);
    return strcmp(group, "mpi") == 0 || strcmp(group, "shmem") == 0;
}

/* That of the thread that spent most in MPI. Threads are numbered no higher than their rows. */
static double mpi_time(const struct profile *profile, const struct path_times *times)
{
    double most = 0;
    AUTO_FREE double *by_thread = must_calloc(profile->paths.count, sizeof *by_thread);
    for (size_t i = 0; i < profile->paths.count; i++) {
        const struct profile_path *path = &profile->paths.items[i];
        if (path->thread < profile->paths.count && is_mpi(profile, path))
            most = fmax(most, by_thread[path->thread] += times[i].excl_s);
    }
    return most;
}

static bool has_mpi_estimate(const struct profile *profile, const struct path_times *times)
{
    for (size_t i = 0; i < profile->paths.count; i++) {
        if (times[i].is_estimate && is_mpi(profile, &profile->paths.items[i]))
            return true;
    }
    return false;
}

/* The innermost open MPI call of the first thread that has one. */
static uint32_t open_call(const struct profile *profile)
{
    const struct profile_path *best = NULL;
    for (size_t i = 0; i < profile->paths.count; i++) {
        const struct profile_path *path = &profile->paths.items[i];
        if (path->opened && is_mpi(profile, path) &&
            (!best || path->thread < best->thread ||
             (path->thread == best->thread && path->opened > best->opened)))
            best = path;
    }
    return best ? (uint32_t)(best - profile->paths.items) + 1 : 0;
}

struct times times_of(const struct profile *profile, const uint32_t *same)
{
    size_t count = profile->paths.count;
    double tick_s = clock_tick_s(&profile->start, &profile->now);
    struct times times = {
        must_calloc(count, sizeof *times.paths), NAN, NAN, false, 0, NAN, NAN, NAN, NAN};
    if (count == 0)
        return times;

    for (size_t i = 0; i < count; i++)
        times.paths[i] = own_times(profile, &profile->paths.items[i], tick_s);
    fit_estimates(profile, times.paths);
    take_off_children(profile, times.paths);
    take_off_idle_workers(profile, times.paths);
    mark_outermost(profile, same, times.paths);
    if (profile->costs.timed)
        add_up_probes(profile, &times, tick_s);

    times.elapsed_s = times.paths[0].incl_s; /* the program's own row comes first */
    if (!profile->losses[LOSS_UNSEEN_MPI])
        times.mpi_s = fmin(mpi_time(profile, times.paths), times.elapsed_s);
    times.is_mpi_estimate = has_mpi_estimate(profile, times.paths);
    if ((times.open_call = open_call(profile)))
        times.waiting_s = open_ticks(profile, &profile->paths.items[times.open_call - 1]) * tick_s;
    return times;
}
