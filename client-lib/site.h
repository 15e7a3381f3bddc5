/* Settings by precedence: flag, variable, the site's configuration, default. */
#pragma once

#include <limits.h>

#include "support/config.h"

/* One of the configuration's paths, for this user on this node. The caller frees it. */
char *site_expand(const char *setting);

/* `flag` may be NULL. */
int site_store(char store[PATH_MAX], const struct config *config, const char *flag,
               struct error *error);

/* The user's own directory on this node, and the one that the site service makes for the user. */
int site_runtime(char runtime[PATH_MAX], const struct config *config, struct error *error);
int site_service_runtime(char runtime[PATH_MAX], const struct config *config, struct error *error);
