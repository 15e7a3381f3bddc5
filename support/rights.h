/* Giving up root's rights for a user's. */
#pragma once

#include <pwd.h>
#include <sys/types.h>

#include "support/error.h"

struct rights {
    uid_t uid;
    gid_t gid;
    gid_t *groups;
    size_t group_count;
};

/* For good, and with no way to gain more. A process that is not root can only stay who it is. */
int rights_take(const struct rights *rights, struct error *error);

/* The same with all of a user's groups. */
int rights_take_of(const struct passwd *user, struct error *error);
