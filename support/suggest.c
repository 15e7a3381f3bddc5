#include "support/suggest.h"

#include <string.h>

#include "support/text.h"

#define MOST_LISTED 24

int suggest(struct error *error, const char *what, const char *word, const struct texts *known)
{
    const char *nearest = text_nearest(word, (const char *const *)known->items, known->count);
    if (nearest)
        return error_set(error, "unknown %s '%s'; did you mean '%s'?", what, word, nearest);
    AUTO_FREE char *all = texts_join(known, ", ", MOST_LISTED);
    return error_set(error, "unknown %s '%s'; choose from %s", what, word, all);
}

int suggest_or_find(struct error *error, const char *what, const char *word,
                    const char *const *words)
{
    AUTO_TEXTS struct texts known = {0};
    for (int i = 0; words[i]; i++) {
        if (strcmp(word, words[i]) == 0)
            return i;
        texts_add_once(&known, words[i]);
    }
    return suggest(error, what, word, &known);
}
