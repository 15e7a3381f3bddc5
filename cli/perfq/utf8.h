/* Users' text, which may hold any bytes, on its way to JSON or to a terminal.
 * The caller frees what these return. */
#pragma once

#include <stddef.h>

/* A copy with U+FFFD for each byte that is not valid UTF-8. */
char *utf8_valid(const char *text);

/* The same, with '?' for control characters too. The functions below take such text. */
char *utf8_printable(const char *text);

/* The number of terminal columns that the text takes. */
size_t utf8_width(const char *text);

/* The length in bytes of the longest start of the text that takes at most `width` columns. */
size_t utf8_prefix(const char *text, size_t width);

/* A copy of at most `width` columns, with an ellipsis for the middle if that had to go. */
char *utf8_shorten(const char *text, size_t width);
