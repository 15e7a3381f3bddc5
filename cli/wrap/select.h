/* --select: the agent applies the file, but a fault in it should stop the job before it starts. */
#pragma once

#include "support/error.h"

int select_check(const char *path, struct error *error);

/* Passes the file on, in a way that holds when a script changes its directory. */
void select_export(const char *path);
