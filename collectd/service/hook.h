/* Runs one of the site's commands. It blocks, so it is for a child from child_fork. */
#pragma once

#include "support/error.h"

/* Returns the exit status, or -1 if there is none; the error says what happened unless that is 0.
 * Its standard output goes to `out`. Past the time limit, the command's process group is killed. */
int hook_run(char *const argv[], double timeout_s, int out, struct error *error);
