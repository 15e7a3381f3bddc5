/* A time as users write it: a date such as 2024-05-31, or an age such as 7d. */
#pragma once

#include "support/error.h"

/* In seconds since 1970. A date names a stretch of time: a day, a minute or a second. */
struct moment {
    double first, after;
};

/* A date without a zone is local. `option` is the name for the error message. */
int moment_parse(struct moment *moment, const char *option, const char *text, struct error *error);
