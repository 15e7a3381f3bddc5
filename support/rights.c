#include "support/rights.h"

#include <grp.h>
#include <limits.h>
#include <sys/prctl.h>

#include "support/alloc.h"
#include "support/cleanup.h"

int rights_take(const struct rights *rights, struct error *error)
{
    if (geteuid() != 0)
        return rights->uid == geteuid() ? 0 : error_set(error, "that needs root");
    if (setgroups(rights->group_count, rights->groups) < 0 ||
        setresgid(rights->gid, rights->gid, rights->gid) < 0 ||
        setresuid(rights->uid, rights->uid, rights->uid) < 0 ||
        prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) < 0)
        return error_errno(error, "cannot become user %u", rights->uid);
    return 0;
}

int rights_take_of(const struct passwd *user, struct error *error)
{
    AUTO_FREE gid_t *groups = must_calloc(NGROUPS_MAX, sizeof *groups);
    AUTO_FREE char *name = must_strdup(user->pw_name); /* the lookup may write over `user` */
    struct rights rights = {user->pw_uid, user->pw_gid, groups, 0};
    int count = NGROUPS_MAX;
    if (getgrouplist(name, rights.gid, groups, &count) >= 0)
        rights.group_count = (size_t)count;
    return rights_take(&rights, error);
}
