/* Allocation for perfd's own programs, which stop when memory runs out.
 * Code that runs inside the application must not use it. */
#pragma once

#include <stddef.h>

#include "support/macros.h"
#include "support/map.h"

#define NEVER_NULL __attribute__((returns_nonnull, warn_unused_result))

void *must_calloc(size_t count, size_t size) NEVER_NULL;
void *must_copy(const void *bytes, size_t size) NEVER_NULL;
void *must_resize(void *memory, size_t size) NEVER_NULL;
char *must_strdup(const char *text) NEVER_NULL;
char *must_format(const char *format, ...) PRINTF(1, 2) NEVER_NULL;

/* What comes before the last slash of a path that has one. */
char *must_directory_of(const char *path) NEVER_NULL;

/* map_put. Returns `value`. */
void *must_put(struct map *map, uint64_t key, void *value);

/* Returns `items`, moved if need be so that it has room for `count`. New room is zeroed. */
void *must_reserve(void *items, size_t *capacity, size_t count, size_t size) NEVER_NULL;

/* A growing array; all zeros is an empty one, and free(array.items) ends it. */
#define ARRAY(type)             \
    struct {                    \
        type *items;            \
        size_t count, capacity; \
    }

#define array_reserve(array, wanted)                                           \
    ((array)->items = must_reserve((array)->items, &(array)->capacity, wanted, \
                                   sizeof(__typeof__(*(array)->items))))

/* Adds one element and yields its address. */
#define array_push(array) \
    (array_reserve(array, (array)->count + 1), &(array)->items[(array)->count++])
