/* perfd-wrap's options, each of which is also a variable. */
#pragma once

#include <stdbool.h>

#include "support/error.h"

/* Texts are NULL where neither flag nor variable is given. */
struct options {
    const char *store, *job, *interval, *select, *throttle, *sync_collectives;
    bool quiet, help, version;
    char **command;
};

extern const char options_usage[];

int options_parse(struct options *options, int argc, char **argv, struct error *error);
