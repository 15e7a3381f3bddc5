/* The program's live blocks, by address. They are kept apart from the blocks themselves, so that
 * any allocator may make or free one. Any thread may call these, but not from within one of them.
 */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define BLOCK_SITE_BITS 20
#define BLOCK_MOST_BYTES ((UINT64_C(1) << (64 - BLOCK_SITE_BITS)) - 1)

struct block {
    uint64_t bytes : 64 - BLOCK_SITE_BITS;
    uint64_t site : BLOCK_SITE_BITS;
};

enum blocks_result {
    BLOCKS_ADDED,
    BLOCKS_REPLACED, /* the address was taken, by a block that was freed unseen */
    BLOCKS_NO_ROOM,
};

/* The address is not 0. *replaced is set only with BLOCKS_REPLACED. These keep errno. */
enum blocks_result blocks_add(uintptr_t address, struct block block, struct block *replaced);
bool blocks_remove(uintptr_t address, struct block *removed);

/* All the memory that the table holds. */
size_t blocks_footprint(void);

/* After fork, when another thread may have been in the middle of anything. */
void blocks_forget(void);
