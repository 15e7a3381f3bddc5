/* A growing run of bytes. All zeros is an empty one, and free(bytes.items) ends it. */
#pragma once

#include <string.h>

#include "support/alloc.h"

struct bytes {
    char *items;
    size_t count, capacity;
};

/* Returns where in `bytes` they now start. */
static inline size_t bytes_add(struct bytes *bytes, const void *more, size_t size)
{
    size_t start = bytes->count;
    if (!bytes->items || size > bytes->capacity - start)
        array_reserve(bytes, start + size);
    if (size > 0)
        memcpy(bytes->items + start, more, size);
    bytes->count += size;
    return start;
}

/* The same with a text and its NUL. */
static inline size_t bytes_add_text(struct bytes *bytes, const char *text)
{
    return bytes_add(bytes, text, strlen(text) + 1);
}
