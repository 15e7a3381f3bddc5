/* The site's configuration: one INI file, read by every perfd program but not by the agent. */
#pragma once

#include "support/error.h"

/* Texts are NULL where the file is silent. */
struct config {
    char *store, *runtime_dir, *interval;
};

/* PERFD_CONFIG, else the installed default. */
const char *config_path(void);

/* Reads config_path(), or `path` if that is not NULL. Only the default file may be missing. A fault
 * is named with its file and line, and leaves the configuration empty. */
int config_load(struct config *config, const char *path, struct error *error);
void config_clear(struct config *config);

/* A setting with %u as the user's name, %U as the uid and %% as itself. The caller frees it. */
char *config_expand(const char *setting);
