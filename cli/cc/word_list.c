#include "cli/cc/word_list.h"

#include <stdlib.h>

void word_list_take(word_list *words, char *word)
{
    array_reserve(words, words->count + 2);
    words->items[words->count++] = word;
}

void word_list_add(word_list *words, const char *word)
{
    word_list_take(words, must_strdup(word));
}

void word_list_add_all(word_list *words, char *const *others)
{
    for (; *others; others++)
        word_list_add(words, *others);
}

void word_list_clear(word_list *words)
{
    while (words->count > 0)
        free(words->items[--words->count]);
    free(words->items);
    *words = (word_list){0};
}
