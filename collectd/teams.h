/* How the rows of a parallel region's threads belong together. */
#pragma once

#include "collectd/profile.h"

/* For a tally of TALLY_TEAM: the earlier path, in another thread, that its own works for; or 0. */
static inline uint32_t team_fork(const struct profile *profile, const struct profile_tally *tally)
{
    const struct profile_path *paths = profile->paths.items;
    uint64_t fork = tally->values[TEAM_FORK];
    bool is_sound = fork > 0 && fork < tally->path && paths[tally->path - 1].parent &&
                    paths[fork - 1].thread != paths[tally->path - 1].thread;
    return is_sound ? (uint32_t)fork : 0;
}
