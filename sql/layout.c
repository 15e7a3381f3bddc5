#include "sql/layout.h"

#include <ctype.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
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

char *layout_unescape(const char *name)
{
    char *text = must_strdup(name), *to = text;
    for (const char *from = name; *from; from++, to++) {
        *to = *from;
        if (*from == '%' && isxdigit((unsigned char)from[1]) && isxdigit((unsigned char)from[2])) {
            *to = (char)strtol((char[]){from[1], from[2], '\0'}, NULL, 16);
            from += 2;
        }
    }
    *to = '\0';
    return text;
}

static char *with_suffix(const char *whole_path, const char *suffix)
{
    int stem = (int)(strlen(whole_path) - strlen(LAYOUT_WHOLE));
    return must_format("%.*s%s", stem, whole_path, suffix);
}

char *layout_digest_of(const char *whole_path)
{
    return with_suffix(whole_path, LAYOUT_DIGEST);
}

char *layout_trace_of(const char *whole_path)
{
    return with_suffix(whole_path, LAYOUT_TRACE);
}

bool layout_is_trace(const char *name)
{
    const char *suffix = strrchr(name, '.');
    return name[0] != '.' && suffix && strcmp(suffix, LAYOUT_TRACE) == 0;
}
