/* All that perfd-wrap does before the program starts, and what it tells the user of it. */
#pragma once

#include "cli/wrap/prepare.h"

/* Whatever fails here, the program runs. Each node says one line about it at most. */
void set_up(const struct options *options, const struct task *task);
