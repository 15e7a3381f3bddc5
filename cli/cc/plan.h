/* What a compiler would do with a command line. It is asked, with -###, since only it knows its
 * options, its response files, and what an MPI wrapper adds. */
#pragma once

#include <stdbool.h>

enum family {
    FAMILY_UNKNOWN,
    FAMILY_GCC,
    FAMILY_CLANG
};

enum linking {
    LINKS_NOTHING, /* or just joins objects into another */
    LINKS_DYNAMIC,
    LINKS_STATIC,
    LINKS_32_BIT,
};

struct plan {
    enum family family;
    char *version, *configuration; /* GCC's lines about itself, else NULL */
    bool reads_source;             /* if only to preprocess it */
    bool compiles, has_debug_flag;
    enum linking linking;
};

/* `command` starts with the compiler, after any launcher. */
struct plan plan_ask(char *const *command);
void plan_clear(struct plan *plan);
