#include "cli/perfq/engine/exception.h"

#include <string.h>

/* Removes each `words`, with any of the letters `tail` that follow. */
static void cut_out(char *line, const char *words, const char *tail)
{
    for (char *at = line; (at = strstr(at, words));) {
        const char *rest = at + strlen(words);
        rest += strspn(rest, tail);
        memmove(at, rest, strlen(rest) + 1);
    }
}

int exception_tell(const char *server, const char *text, size_t size, struct error *error)
{
    char line[LONGEST_EXCEPTION + 1] = "";
    for (size_t i = 0, length = 0; i < size && length < LONGEST_EXCEPTION; i++) {
        if ((unsigned char)text[i] > ' ')
            line[length++] = text[i];
        else if (length > 0 && line[length - 1] != ' ' && i + 1 < size)
            line[length++] = ' ';
    }
    /* Version 18 wraps the words in the C++ that made them, and again for each try at a shard. */
    cut_out(line, "e.displayText() = ", "");
    cut_out(line, ", e.what() = ", "DB::NetException");
    return error_set(error, "the engine at %s says: %s", server, line);
}
