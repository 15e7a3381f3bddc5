#include "cli/cc/words.h"

#include <stdlib.h>

void words_take(word_list *words, char *word)
{
    array_reserve(words, words->count + 2);
    words->items[words->count++] = word;
}

void words_add(word_list *words, const char *word)
{
    words_take(words, must_strdup(word));
}

void words_add_all(word_list *words, char *const *others)
{
    for (; *others; others++)
        words_add(words, *others);
}

void words_clear(word_list *words)
{
    while (words->count > 0)
        free(words->items[--words->count]);
    free(words->items);
    *words = (word_list){0};
}
