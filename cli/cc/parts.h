/* The installed files that perfd-cc hands to the compiler. */
#pragma once

#include <limits.h>

#include "support/error.h"

struct parts {
    char agent[PATH_MAX];
    char folder[PATH_MAX]; /* perfd's own beneath lib/, with a link to the agent */
    char headers[PATH_MAX];
};

int parts_find(struct parts *parts, struct error *error);
