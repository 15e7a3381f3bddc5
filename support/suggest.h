/* The message for a word that is not one of those allowed. */
#pragma once

#include "support/error.h"
#include "support/texts.h"

/* Offers the nearest of `known`, or else lists them. `what` is a noun, such as "column".
 * Returns -1. */
int suggest(struct error *error, const char *what, const char *word, const struct texts *known);

/* The place of `word` among `words`, which end with NULL. Otherwise as `suggest`. */
int suggest_or_find(struct error *error, const char *what, const char *word,
                    const char *const *words);
