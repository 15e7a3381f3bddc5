/* Users' text on a terminal. These take what utf8_printable has made. */
#pragma once

#include "support/utf8.h"

/* The number of terminal columns that the text takes. */
size_t utf8_width(const char *text);

/* The length in bytes of the longest start of the text that takes at most `width` columns. */
size_t utf8_prefix(const char *text, size_t width);

/* A copy of at most `width` columns, with an ellipsis for the middle if that had to go. */
char *utf8_shorten(const char *text, size_t width);
