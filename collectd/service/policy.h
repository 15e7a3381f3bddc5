/* Which programs pause the monitors. */
#pragma once

#include "collectd/service/caller.h"
#include "proto/perfd.pb-c.h"
#include "support/config.h"

struct policy {
    enum pause_for pause_for;
    bool has_monitors, is_restricted;
    ARRAY(uid_t) users;
    ARRAY(gid_t) groups;
};

/* Looks up the names in may_pause, now and not for each caller. One that is unknown is logged,
 * and allows nobody. */
void policy_load(struct policy *policy, const struct config *config);
void policy_clear(struct policy *policy);

/* PAUSED if they are to be. For NOT_PAUSED, *reason says why. */
Wire__Pause__State policy_decide(const struct policy *policy, const struct caller *caller,
                                 const Wire__Join *join, const char **reason);
