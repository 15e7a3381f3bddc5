/* Users' text, which may hold any bytes, made valid UTF-8. The caller frees the copies. */
#pragma once

#include <stddef.h>
#include <stdint.h>

/* The length of the character at `text`, or 0 if it is not valid. */
size_t utf8_decode(const char *text, uint32_t *code);

/* A copy with U+FFFD for each byte that is not valid UTF-8. */
char *utf8_valid(const char *text);

/* The same, with '?' for control characters too. */
char *utf8_printable(const char *text);
