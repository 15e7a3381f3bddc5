/* A name on the command line that picks rows. */
#pragma once

#include <fnmatch.h>
#include <stdbool.h>
#include <string.h>

/* By the shell's wildcards. A name such as operator[] also matches itself. */
static inline bool pattern_matches(const char *pattern, const char *name)
{
    return strcmp(pattern, name) == 0 || fnmatch(pattern, name, 0) == 0;
}
