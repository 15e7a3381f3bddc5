/* Users' words: numbers, near misses, and text that is safe to show. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

/* Replaces each byte of a control character (C0, DEL, or C1 in UTF-8) with '?'. */
void text_make_printable(char *text);

/* The candidate that `word` most likely is a slip for, or NULL if none is close. */
const char *text_nearest(const char *word, const char *const *candidates, size_t count);

/* True if all of `text` is a decimal integer from `min` to `max`. NULL is not. */
bool text_to_long(const char *text, long min, long max, long *value);

/* Reads digits with an optional fraction, whatever the locale. NULL is not a number. */
bool text_to_decimal(const char *text, double *value);

/* Reads on/off, yes/no, true/false or 1/0, in any letter case. */
bool text_to_switch(const char *text, bool *value);

/* The part of a path after its last slash. */
const char *text_basename(const char *path);

/* The variable's value, or NULL if it is unset or empty. */
const char *text_from_environment(const char *name);

bool text_starts_with(const char *text, const char *start);
bool text_ends_with(const char *text, const char *end);
