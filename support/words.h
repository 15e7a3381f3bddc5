/* Command lines that no shell will see: blanks part words, and quotes or a backslash keep them
 * together. Nothing else is special. */
#pragma once

#include <stddef.h>

#include "support/error.h"

/* A list that ends in NULL, as exec takes it. NULL if a quote is not closed. */
char **words_split(const char *text, struct error *error);

/* The same kind of list, from words that are already apart. */
char **words_copy(const char *const *words);

size_t words_count(char *const *words);

/* Takes NULL too. */
void words_free(char **words);

static inline void cleanup_words(char ***words)
{
    words_free(*words);
}

#define AUTO_WORDS __attribute__((cleanup(cleanup_words)))
