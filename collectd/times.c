#include "collectd/times.h"

#include <math.h>
#include <string.h>

#include "support/cleanup.h"

static double open_ticks(const struct profile *profile, const struct profile_path *path)
{
    return path->opened && profile->now.ticks > path->opened
               ? (double)(profile->now.ticks - path->opened)
               : 0;
}

static struct path_times own_times(const struct profile *profile, const struct profile_path *path,
                                   double tick_s)
{
    double open_s = open_ticks(profile, path) * tick_s;
    struct path_times times = {
        .calls = path->calls + (path->opened != 0),
        .incl_s = (double)path->ticks * tick_s + open_s,
        .min_s = path->calls ? (double)path->min_ticks * tick_s : NAN,
        .max_s = path->calls ? (double)path->max_ticks * tick_s : NAN,
    };
    times.excl_s = times.incl_s;
    if (path->opened)
        times.max_s = fmax(times.max_s, open_s);
    return times;
}

/* A walk down the tree that counts how often each region is open. It is not recursive, since
 * paths can be as deep as the program's own stack. */
static void mark_outermost(const struct profile *profile, struct path_times *times)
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
            times[next - 1].outermost = open[paths[next - 1].region]++ == 0;
        } else {
            open[paths[id - 1].region]--;
        }
        id = next ? next : paths[id - 1].parent;
    }
}

static bool is_mpi(const struct profile *profile, const struct profile_path *path)
{
    return strcmp(profile_group(profile, path->region), "mpi") == 0;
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

struct times times_of(const struct profile *profile)
{
    size_t count = profile->paths.count;
    double tick_s = clock_tick_s(&profile->start, &profile->now);
    struct times times = {must_calloc(count, sizeof *times.paths), NAN, NAN, 0, NAN};
    if (count == 0)
        return times;

    for (size_t i = 0; i < count; i++) {
        const struct profile_path *path = &profile->paths.items[i];
        times.paths[i] = own_times(profile, path, tick_s);
        if (path->parent) {
            /* A running process's rows are not all from one instant, so this can dip below 0. */
            struct path_times *parent = &times.paths[path->parent - 1];
            parent->excl_s = fmax(0, parent->excl_s - times.paths[i].incl_s);
            parent->subrs += times.paths[i].calls;
        }
    }
    mark_outermost(profile, times.paths);

    times.elapsed_s = times.paths[0].incl_s; /* the program's own row comes first */
    times.mpi_s = fmin(mpi_time(profile, times.paths), times.elapsed_s);
    if ((times.open_call = open_call(profile)))
        times.waiting_s = open_ticks(profile, &profile->paths.items[times.open_call - 1]) * tick_s;
    return times;
}
