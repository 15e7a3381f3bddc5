#include "cli/perfq/engine/exception.h"

#include <string.h>

int exception_tell(const char *server, const char *text, size_t size, struct error *error)
{
    char line[LONGEST_EXCEPTION + 1] = "";
    for (size_t i = 0, length = 0; i < size && length < LONGEST_EXCEPTION; i++) {
        if ((unsigned char)text[i] > ' ')
            line[length++] = text[i];
        else if (length > 0 && line[length - 1] != ' ' && i + 1 < size)
            line[length++] = ' ';
    }
    /* Version 18 wraps the words in the C++ that made them. */
    static const char before[] = "e.displayText() = ", after[] = ", e.what() = ";
    const char *start = strstr(line, before), *end = strstr(line, after);
    start = start && (!end || start < end) ? start + strlen(before) : line;
    return error_set(error, "the engine at %s says: %.*s", server,
                     end ? (int)(end - start) : LONGEST_EXCEPTION, start);
}
