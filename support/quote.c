#include "support/quote.h"

#include <string.h>

#include "support/alloc.h"

char *quote_for_shell(const char *text)
{
    static const char safe[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"
                               "0123456789_-+./:,@%";
    if (text[0] && !text[strspn(text, safe)])
        return must_strdup(text);
    char *quoted = must_calloc(4 * strlen(text) + 3, 1), *to = quoted;
    *to++ = '\'';
    for (; *text; text++) {
        if (*text == '\'')
            to = stpcpy(to, "'\\''");
        else
            *to++ = *text;
    }
    *to = '\'';
    return quoted;
}
