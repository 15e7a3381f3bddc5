#include "cli/perfq/utf8.h"

#include <locale.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>
#include <wchar.h>

#include "support/alloc.h"
#include "support/text.h"

#define REPLACEMENT "\xef\xbf\xbd"

/* The length of the character at `text`, or 0 if it is not valid. The C library's decoder would
 * depend on the locale, and lets through code points that JSON does not. */
static size_t decode(const char *text, uint32_t *code)
{
    static const uint32_t least[] = {0, 0, 0x80, 0x800, 0x10000};
    const unsigned char *bytes = (const unsigned char *)text;
    *code = bytes[0];
    if (bytes[0] < 0x80)
        return 1;
    if (bytes[0] < 0xc0 || bytes[0] >= 0xf8)
        return 0;
    size_t length = 2 + (size_t)(bytes[0] >= 0xe0) + (size_t)(bytes[0] >= 0xf0);
    *code &= 0x7fU >> length;
    for (size_t i = 1; i < length; i++) {
        if ((bytes[i] & 0xc0) != 0x80)
            return 0;
        *code = *code << 6 | (bytes[i] & 0x3fU);
    }
    bool surrogate = *code >= 0xd800 && *code < 0xe000;
    return *code < least[length] || *code > 0x10ffff || surrogate ? 0 : length;
}

char *utf8_valid(const char *text)
{
    char *valid = must_calloc(strlen(text) * strlen(REPLACEMENT) + 1, 1), *to = valid;
    while (*text) {
        uint32_t code;
        size_t length = decode(text, &code);
        to = length ? mempcpy(to, text, length) : stpcpy(to, REPLACEMENT);
        text += length ? length : 1;
    }
    return valid;
}

char *utf8_printable(const char *text)
{
    char *printable = utf8_valid(text);
    text_make_printable(printable);
    return printable;
}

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
    size_t length = decode(*text, &code);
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
