/* The program that perfd-wrap or perfd-cc is about to become. */
#pragma once

#include <limits.h>

#include "support/error.h"

enum {
    EXIT_CANNOT_RUN = 126,
    EXIT_NOT_FOUND = 127
};

/* Finds the file as a shell would. Returns 0, or the shell's exit status with the reason. */
int program_find(char path[PATH_MAX], const char *name, struct error *error);

enum preloading {
    PRELOAD_WORKS,
    PRELOAD_IGNORED, /* the program takes no agent, though those that it starts may */
    PRELOAD_HARMS,   /* its loader would complain of ours */
};

/* Says why, unless the answer is PRELOAD_WORKS. */
enum preloading program_preloading(const char *path, struct error *why);

/* Returns only on failure, as program_find does. */
int program_run(const char *path, char **argv, struct error *error);
