#include "sql/layout.h"

#include <stdbool.h>
#include <stdio.h>
#include <string.h>

#include "support/alloc.h"

static bool is_plain(char c)
{
    return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || (c >= '0' && c <= '9') ||
           strchr("_-+.", c);
}

char *layout_escape(const char *text)
{
    char *escaped = must_calloc(strlen(text) * 3 + 1, 1), *to = escaped;
    for (const char *from = text; *from; from++) {
        if (is_plain(*from) && !(from == text && *from == '.'))
            *to++ = *from;
        else
            to += snprintf(to, sizeof "%XX", "%%%02X", (unsigned char)*from);
    }
    return escaped;
}

char *layout_digest_of(const char *whole_path)
{
    int stem = (int)(strlen(whole_path) - strlen(LAYOUT_WHOLE));
    return must_format("%.*s" LAYOUT_DIGEST, stem, whole_path);
}
