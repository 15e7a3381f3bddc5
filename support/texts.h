/* A list of strings that it owns: names, or warnings. All zeros is an empty list. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

#include "support/cleanup.h"
#include "support/macros.h"

#define AUTO_TEXTS CLEANUP(texts_clear)

struct texts {
    char **items;
    size_t count, capacity;
};

void texts_add(struct texts *texts, const char *format, ...) PRINTF(2, 3);

/* Adds `text` unless the list has it. */
void texts_add_once(struct texts *texts, const char *text);

/* Adds those of `more` that the list lacks. */
void texts_merge(struct texts *texts, const struct texts *more);

/* Drops those that `unwanted` has. */
void texts_remove(struct texts *texts, const struct texts *unwanted);

bool texts_contain(const struct texts *texts, const char *text);

/* Sorts the list and drops repeats. */
void texts_sort_unique(struct texts *texts);

/* The first `most` items with `separator` between them, then "and N more". The caller frees it. */
char *texts_join(const struct texts *texts, const char *separator, size_t most);

void texts_clear(struct texts *texts);
