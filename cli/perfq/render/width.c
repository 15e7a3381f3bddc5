#include "cli/perfq/render/width.h"

#include <locale.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>
#include <wchar.h>

#include "support/alloc.h"

/* Batch jobs often run in the C locale, which knows no widths. */
static size_t width_of(uint32_t code)
{
    static bool ready;
    if (code < 0x80)
        return 1;
    if (!ready && !setlocale(LC_CTYPE, "C.UTF-8"))
        setlocale(LC_CTYPE, "");
    ready = true;
    int width = wcwidth((wchar_t)code);
    return width < 0 ? 1 : (size_t)width;
}

/* Moves past one character, and returns its width. */
static size_t advance(const char **text)
{
    uint32_t code;
    size_t length = utf8_decode(*text, &code);
    *text += length ? length : 1;
    return length ? width_of(code) : 1;
}

size_t utf8_width(const char *text)
{
    size_t width = 0;
    while (*text)
        width += advance(&text);
    return width;
}

size_t utf8_prefix(const char *text, size_t width)
{
    const char *end = text, *next = text;
    for (size_t taken = 0; *next && (taken += advance(&next)) <= width;)
        end = next;
    return (size_t)(end - text);
}

char *utf8_shorten(const char *text, size_t width)
{
    size_t left = utf8_width(text);
    if (left <= width)
        return must_strdup(text);
    size_t room = width > 0 ? width - 1 : 0;
    const char *tail = text;
    /* Qualified names and sites differ most at their ends. */
    while (left > room * 3 / 4)
        left -= advance(&tail);
    return must_format("%.*s…%s", (int)utf8_prefix(text, room - left), text, tail);
}
