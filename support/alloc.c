#include "support/alloc.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "support/say.h"

NEVER_NULL static void *or_stop(void *memory)
{
    if (!memory) {
        say(program_invocation_short_name, "out of memory");
        exit(EXIT_FAILURE);
    }
    return memory;
}

void *must_calloc(size_t count, size_t size)
{
    return or_stop(calloc(MAX(count, 1), MAX(size, 1)));
}

void *must_copy(const void *bytes, size_t size)
{
    void *copy = or_stop(malloc(MAX(size, 1)));
    return size ? memcpy(copy, bytes, size) : copy;
}

void *must_resize(void *memory, size_t size)
{
    return or_stop(realloc(memory, MAX(size, 1)));
}

char *must_strdup(const char *text)
{
    return or_stop(strdup(text));
}

char *must_format(const char *format, ...)
{
    char *text;
    va_list arguments;
    va_start(arguments, format);
    int length = vasprintf(&text, format, arguments);
    va_end(arguments);
    return or_stop(length < 0 ? NULL : text);
}

char *must_directory_of(const char *path)
{
    return must_format("%.*s", (int)(strrchr(path, '/') - path), path);
}

void *must_put(struct map *map, uint64_t key, void *value)
{
    return or_stop(map_put(map, key, value) ? value : NULL);
}

void *must_reserve(void *items, size_t *capacity, size_t count, size_t size)
{
    if (items && count <= *capacity)
        return items;
    size_t grown = MAX(MAX(count, 8), *capacity * 2);
    char *moved = or_stop(reallocarray(items, grown, size));
    memset(moved + *capacity * size, 0, (grown - *capacity) * size);
    *capacity = grown;
    return moved;
}
