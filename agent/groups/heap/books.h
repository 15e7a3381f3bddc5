/* Enters blocks in the tallies of their sites and of the whole process. Only one of these runs in a
 * thread at a time. They keep errno. */
#pragma once

#include "agent/groups/heap/blocks.h"
#include "agent/groups/traced.h"

/* Once the agent has started. The heap has its tallies from when that records, with what was
 * allocated so far. */
void books_open(void);

/* `path` is that of the call, as in struct traced. */
void books_allocate(const struct arena_path *path, const void *address, size_t bytes);

/* Goes before the allocator has the block back, since another thread may get its address at once.
 * False if the block is unknown. Then one of the two below follows. */
bool books_withdraw(const void *address, struct block *block);
void books_free(const struct arena_path *path, struct block block);
void books_restore(const struct arena_path *path, const void *address, struct block block);

/* In the child of a fork. */
void books_forget(void);
