#include "support/quote.h"

#include <string.h>

#include "support/alloc.h"

void quote_into(char *quoted, const char *text)
{
    static const char safe[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"
                               "0123456789_-+./:,@%";
    if (text[0] && !text[strspn(text, safe)]) {
        memcpy(quoted, text, strlen(text) + 1);
        return;
    }
    char *to = quoted;
    *to++ = '\'';
    for (; *text; text++) {
        if (*text == '\'')
            to = stpcpy(to, "'\\''");
        else
            *to++ = *text;
    }
    memcpy(to, "'", sizeof "'");
}

char *quote_for_shell(const char *text)
{
    char *quoted = must_calloc(QUOTED_SIZE(strlen(text)), 1);
    quote_into(quoted, text);
    return quoted;
}
