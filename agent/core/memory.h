/* Memory for the agent's own tables. It does not come from malloc, because a probe may be inside
 * the program's allocator, or in a signal handler that has interrupted it. */
#pragma once

#include <stddef.h>

/* With the tables' lock held: zeroed memory that starts a cache line, or NULL. Only the pages that
 * are touched count as the process's. */
void *memory_take(size_t size);

/* `size` is what was asked for. Small blocks are not used again: what grows should double. */
void memory_give_back(void *block, size_t size);
