/* Settings by precedence: flag, variable, the site's configuration, default. */
#pragma once

#include <limits.h>

#include "support/config.h"

/* `flag` may be NULL. */
int site_store(char store[PATH_MAX], const struct config *config, const char *flag,
               struct error *error);

/* The user's own directory on this node. */
int site_runtime(char runtime[PATH_MAX], const struct config *config, struct error *error);
