#include "support/utf8.h"

#include <stdbool.h>
#include <string.h>

#include "support/alloc.h"
#include "support/text.h"

#define REPLACEMENT "\xef\xbf\xbd"

/* The C library's decoder would depend on the locale, and lets through code points that JSON does
 * not. */
size_t utf8_decode(const char *text, uint32_t *code)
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
        size_t length = utf8_decode(text, &code);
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
