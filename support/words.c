#include "support/words.h"

#include <string.h>

#include "support/alloc.h"
#include "support/cleanup.h"

#define BLANKS " \t"

/* Copies one word without its quotes. Returns where it ends, or NULL if a quote stays open. */
static const char *take_word(const char *at, char *word)
{
    char quote = 0;
    for (; *at && (quote || !strchr(BLANKS, *at)); at++) {
        if (*at == '\\' && at[1] && (!quote || (quote == '"' && strchr("\"\\", at[1]))))
            *word++ = *++at;
        else if (quote ? *at == quote : *at == '"' || *at == '\'')
            quote = (char)(quote ? 0 : *at);
        else
            *word++ = *at;
    }
    *word = '\0';
    return quote ? NULL : at;
}

char **words_split(const char *text, struct error *error)
{
    AUTO_WORDS char **words = must_calloc(strlen(text) / 2 + 2, sizeof *words);
    AUTO_FREE char *word = must_strdup(text);
    size_t count = 0;
    for (const char *at = text; *(at += strspn(at, BLANKS));) {
        if (!(at = take_word(at, word))) {
            error_set(error, "a quote is not closed");
            return NULL;
        }
        words[count++] = must_strdup(word);
    }
    return TAKE(words);
}

char **words_copy(const char *const *words)
{
    char **copy = must_calloc(words_count((char *const *)words) + 1, sizeof *copy);
    for (size_t i = 0; words[i]; i++)
        copy[i] = must_strdup(words[i]);
    return copy;
}

size_t words_count(char *const *words)
{
    size_t count = 0;
    while (words[count])
        count++;
    return count;
}

void words_free(char **words)
{
    for (size_t i = 0; words && words[i]; i++)
        free(words[i]);
    free(words);
}
