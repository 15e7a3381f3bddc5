/* Reading a command's options. */
#pragma once

#include <getopt.h>

#include "support/error.h"

enum {
    FLAGS_END = -1,
    FLAGS_WRONG = -2
};

/* As getopt_long, for `letters` that start with "+:" or "-:". It words what is wrong with an
 * option. */
int flags_next(int argc, char **argv, const char *letters, const struct option *known,
               struct error *error);
