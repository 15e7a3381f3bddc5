/* perfd-cc's own options, which stand before the compiler. */
#pragma once

#include <stdbool.h>

#include "support/error.h"

struct options {
    const char *select; /* NULL if not given */
    bool user_functions, unmatched, help, version;
    char **words; /* the compiler and its arguments; with `unmatched`, the binaries */
};

extern const char options_usage[];

int options_parse(struct options *options, int argc, char **argv, struct error *error);
