/* Has the loader put the agent, and the trace groups' libraries, into the program. */
#pragma once

#include <stdbool.h>

#include "cli/wrap/groups.h"

/* A group that is not installed is left out, and `warning` says so unless it has a text already. */
void preload(const char *agent, group_set groups, bool samples_by_signal, struct error *warning);

/* Takes ours out of LD_PRELOAD, and leaves other tools' there. */
void preload_undo(void);
