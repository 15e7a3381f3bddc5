/* What a linked program takes from the site's configuration when no perfd-wrap has prepared its
 * environment. The agent cannot read that file, so it runs `perfd-wrap SITE_SETTINGS_FLAG`, which
 * writes this to SPAWN_FD. It is no interface: both come from the same installation. */
#pragma once

#include <limits.h>
#include <stdbool.h>

#include "support/error.h"

#define SITE_SETTINGS_FLAG "--site-settings"

/* Variables have had their turn. What is empty or 0 is left to the defaults. */
struct site_settings {
    char store[PATH_MAX], runtime[PATH_MAX];
    double interval_s;
    char sample[16];
    bool without_summary;
    struct error problem;
};
