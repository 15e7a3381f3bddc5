/* A hang in sentences: its cycles, the ranks that collectives lack, and what those are doing. */
#pragma once

#include "cli/perfq/live/hang.h"

/* The gravest first. A line that starts with spaces belongs to the one before it. */
void story_tell(const struct hang *hang, struct texts *lines);

/* "Deadlock: 0 waits for 1, which waits for 0." The caller frees it. */
char *story_of_cycle(const struct hang *hang, const struct cycle *cycle);
