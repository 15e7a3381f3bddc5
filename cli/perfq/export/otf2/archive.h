/* A trace as an OTF2 archive. */
#pragma once

#include "cli/perfq/export/excerpt.h"

/* Refuses a path at which the archive would take the place of something that is not an earlier
 * export. It changes nothing, so it can come before the trace is read. */
int archive_check_place(const char *path, struct error *error);

/* On failure the directory is as it was. */
int archive_write(struct excerpt *excerpt, const char *path);
