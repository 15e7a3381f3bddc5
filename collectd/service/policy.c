#include "collectd/service/policy.h"

#include <grp.h>
#include <pwd.h>
#include <stdlib.h>

#include "collectd/service/log.h"
#include "support/text.h"

static void allow(struct policy *policy, const char *name)
{
    bool is_group = name[0] == '@';
    const struct group *group = is_group ? getgrnam(name + 1) : NULL;
    const struct passwd *user = is_group ? NULL : getpwnam(name);
    long id = group ? (long)group->gr_gid : user ? (long)user->pw_uid : -1;
    if (id < 0 && !text_to_long(name + is_group, 0, UINT32_MAX, &id))
        log_line(LOG_WARNING, "may_pause names %s, but there is no such %s", name,
                 is_group ? "group" : "user");
    else if (is_group)
        *array_push(&policy->groups) = (gid_t)id;
    else
        *array_push(&policy->users) = (uid_t)id;
}

void policy_load(struct policy *policy, const struct config *config)
{
    *policy = (struct policy){
        .pause_for = config->pause_for,
        .has_monitors = config->monitors.count > 0,
        .is_restricted = config->may_pause,
    };
    for (char **name = config->may_pause; name && *name; name++)
        allow(policy, *name);
}

void policy_clear(struct policy *policy)
{
    free(policy->users.items);
    free(policy->groups.items);
    *policy = (struct policy){0};
}

static bool is_allowed(const struct policy *policy, const struct caller *caller)
{
    for (size_t i = 0; i < policy->users.count; i++) {
        if (policy->users.items[i] == caller->rights.uid)
            return true;
    }
    for (size_t i = 0; i < policy->groups.count; i++) {
        if (caller_is_in_group(caller, policy->groups.items[i]))
            return true;
    }
    return !policy->is_restricted;
}

Wire__Pause__State policy_decide(const struct policy *policy, const struct caller *caller,
                                 const Wire__Join *join, const char **reason)
{
    bool is_due = config_pauses(policy->pause_for, join->chosen, join->counts);
    if (!policy->has_monitors)
        return WIRE__PAUSE__STATE__NO_MONITORS;
    if (!is_due && !join->counts)
        return WIRE__PAUSE__STATE__LEFT_RUNNING;
    if (is_due && is_allowed(policy, caller))
        return WIRE__PAUSE__STATE__PAUSED;
    *reason = !is_due ? "the site lets no job pause them (pause_for)"
                      : "the site does not let this user pause them (may_pause)";
    return WIRE__PAUSE__STATE__NOT_PAUSED;
}
