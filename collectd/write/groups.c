#include "collectd/write/groups.h"

#include <math.h>
#include <string.h>

#include "collectd/teams.h"
#include "proto/constructs.h"
#include "support/cleanup.h"

/* A call that is still open has been waiting since it began. */
static double open_s(const struct written *written, const struct profile_path *path)
{
    uint64_t now = written->profile->now.ticks;
    return path->opened && now > path->opened ? (double)(now - path->opened) * written->tick_s : 0;
}

struct wait {
    int64_t count; /* negative if unknown */
    double total_s, longest_s;
};

static struct wait wait_of(const struct written *written, const struct profile_tally *tally)
{
    const struct path_times *times = &written->times->paths[tally->path - 1];
    if (!tally->values[LOCK_IS_TRIED])
        return (struct wait){-1, times->excl_s, times->max_s};
    double so_far_s = open_s(written, &written->profile->paths.items[tally->path - 1]);
    return (struct wait){
        I(tally->values[LOCK_WAITS] & INT64_MAX / 2) + (so_far_s > 0),
        (double)tally->values[LOCK_TICKS] * written->tick_s + so_far_s,
        fmax((double)tally->values[LOCK_MOST_TICKS] * written->tick_s, so_far_s),
    };
}

void write_lock_waits(struct writer *writer, const struct written *written)
{
    WRITE(writer, NULL, "DELETE FROM lock_wait WHERE process = ?", "i", written->process);
    FOR_TALLIES (tally, written->profile, TALLY_LOCK) {
        if (!tally->path)
            continue;
        struct wait wait = wait_of(written, tally);
        WRITE(writer, NULL, "REPLACE INTO lock_wait VALUES (?, ?, ?, ?, ?)", "iiIdD",
              written->process, I(tally->path), wait.count, wait.total_s, wait.longest_s);
    }
}

/* What a path and those beneath it have waited, short of other parallel regions. */
struct waited {
    double barrier_s, lock_s;
    bool is_team;
};

static bool is_barrier(const struct profile *profile, const struct profile_path *path)
{
    const char *name = profile_name(profile, path->region);
    return strcmp(profile_group(profile, path->region), CONSTRUCT_GROUP) == 0 &&
           (strcmp(name, CONSTRUCT_BARRIER) == 0 || strcmp(name, CONSTRUCT_TASKWAIT) == 0);
}

static struct waited *add_up_waits(const struct written *written)
{
    const struct profile *profile = written->profile;
    struct waited *waited = must_calloc(profile->paths.count + 1, sizeof *waited);
    FOR_TALLIES (tally, profile, TALLY_TEAM)
        waited[tally->path].is_team = true;
    FOR_TALLIES (tally, profile, TALLY_LOCK)
        waited[tally->path].lock_s = tally->path ? wait_of(written, tally).total_s : 0;
    for (size_t id = profile->paths.count; id > 0; id--) {
        const struct profile_path *path = &profile->paths.items[id - 1];
        if (is_barrier(profile, path))
            waited[id].barrier_s += written->times->paths[id - 1].excl_s;
        if (!waited[id].is_team) {
            waited[path->parent].barrier_s += waited[id].barrier_s;
            waited[path->parent].lock_s += waited[id].lock_s;
        }
    }
    return waited;
}

void write_teams(struct writer *writer, const struct written *written)
{
    WRITE(writer, NULL, "DELETE FROM team_member WHERE process = ?", "i", written->process);
    AUTO_FREE struct waited *waited = NULL;
    FOR_TALLIES (tally, written->profile, TALLY_TEAM) {
        if (!tally->path)
            continue;
        waited = waited ? waited : add_up_waits(written);
        WRITE(writer, NULL, "REPLACE INTO team_member VALUES (?, ?, ?, ?, ?, ?)", "iiIidd",
              written->process, I(tally->path), or_null(team_fork(written->profile, tally)),
              I((uint32_t)tally->values[TEAM_MEMBER]), waited[tally->path].barrier_s,
              waited[tally->path].lock_s);
    }
}
