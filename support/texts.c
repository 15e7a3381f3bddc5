#include "support/texts.h"

#include <sqlite3.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "support/alloc.h"

void texts_add(struct texts *texts, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    size_t size = (size_t)vsnprintf(NULL, 0, format, arguments) + 1;
    va_end(arguments);

    char *text = must_calloc(size, 1);
    va_start(arguments, format);
    vsnprintf(text, size, format, arguments);
    va_end(arguments);
    *array_push(texts) = text;
}

void texts_add_once(struct texts *texts, const char *text)
{
    if (!texts_contain(texts, text))
        *array_push(texts) = must_strdup(text);
}

void texts_merge(struct texts *texts, const struct texts *more)
{
    for (size_t i = 0; i < more->count; i++)
        texts_add_once(texts, more->items[i]);
}

void texts_remove(struct texts *texts, const struct texts *unwanted)
{
    size_t kept = 0;
    for (size_t i = 0; i < texts->count; i++) {
        if (texts_contain(unwanted, texts->items[i]))
            free(texts->items[i]);
        else
            texts->items[kept++] = texts->items[i];
    }
    texts->count = kept;
}

bool texts_contain(const struct texts *texts, const char *text)
{
    for (size_t i = 0; i < texts->count; i++) {
        if (strcmp(texts->items[i], text) == 0)
            return true;
    }
    return false;
}

static int compare_texts(const void *a, const void *b)
{
    return strverscmp(*(char *const *)a, *(char *const *)b);
}

void texts_sort_unique(struct texts *texts)
{
    if (texts->count == 0)
        return;
    qsort(texts->items, texts->count, sizeof *texts->items, compare_texts);
    size_t kept = 1;
    for (size_t i = 1; i < texts->count; i++) {
        if (strcmp(texts->items[i], texts->items[kept - 1]) == 0)
            free(texts->items[i]);
        else
            texts->items[kept++] = texts->items[i];
    }
    texts->count = kept;
}

char *texts_join(const struct texts *texts, const char *separator, size_t most)
{
    sqlite3_str *joined = sqlite3_str_new(NULL);
    for (size_t i = 0; i < texts->count && i < most; i++)
        sqlite3_str_appendf(joined, "%s%s", i ? separator : "", texts->items[i]);
    if (texts->count > most)
        sqlite3_str_appendf(joined, " and %lld more", (long long)(texts->count - most));
    char *built = sqlite3_str_finish(joined);
    char *text = must_strdup(built ? built : "");
    sqlite3_free(built);
    return text;
}

void texts_clear(struct texts *texts)
{
    for (size_t i = 0; i < texts->count; i++)
        free(texts->items[i]);
    free(texts->items);
    *texts = (struct texts){0};
}
