/* The functions of a binary. The program gets no library from us but the C library, so its table of
 * symbols is read here, and nothing else of it. */
#pragma once

#include <stddef.h>
#include <stdint.h>

struct functions {
    const char *file; /* NULL if it could not be read */
    size_t file_size;
    const void *symbols;
    size_t count;
    const char *names;
    size_t names_size;
};

struct function {
    const char *name; /* NULL if the symbol is no function of this binary */
    uintptr_t start, end;
};

/* The full table, or else the dynamic one. `count` is 0 if the file has neither. */
struct functions functions_open(const char *path);
void functions_close(struct functions *functions);

struct function functions_get(const struct functions *functions, size_t index);
