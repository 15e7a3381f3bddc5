/* One spelling for C and C++ types. For signature.c. */
#pragma once

#include <stdbool.h>

/* Spelling types anew makes them this many times longer at most. */
#define TYPES_GROWTH 2

/* True for what names are made of, wildcards included. */
bool types_is_letter(char character);

/* Writes the comma-separated types from `text` to `end` without blanks, qualifiers, scopes,
 * parameters' names or any template argument but the first. Returns the place after its NUL. */
char *types_respell(char *to, const char *text, const char *end);
