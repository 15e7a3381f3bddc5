/* A rule's lines of text, with figures put in. Figures are a JSON object of numbers, strings and
 * nulls, and the end of a figure's name says how it is spelt.
 *
 *     {name}     the figure           {?name}    nothing, but the figure must be other than 0
 *     {name:s}   "s" unless it is 1   {{         a brace
 *
 * A line applies only if none of its figures is null. */
#pragma once

#include <jansson.h>

#include "support/error.h"
#include "support/texts.h"

#define WORD_LETTERS "abcdefghijklmnopqrstuvwxyz0123456789_"

enum wording_use {
    WORDING_FIRST,   /* the first line that applies */
    WORDING_ALL,     /* all that do, with spaces between */
    WORDING_COMMAND, /* the first, with its figures as words for a shell */
};

int wording_check(const char *line, struct error *error);

/* Fails if a line names what is not among the figures. */
int wording_check_figures(const struct texts *lines, json_t *figures, struct error *error);

/* NULL if no line applies. The caller frees it. */
char *wording_fill(const struct texts *lines, json_t *figures, enum wording_use use);

/* In the unit that suits it, from nanoseconds to hours. The caller frees it. */
char *wording_of_time(double seconds);

bool figure_is_share(const char *name);
