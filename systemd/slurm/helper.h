/* Runs one of perfd's programs from inside Slurm, whose signals and descriptors it leaves alone. */
#pragma once

#include <stddef.h>

#include "support/error.h"

/* A NUL follows the bytes. The caller frees them. */
struct helper_output {
    char *bytes;
    size_t size;
};

/* Returns the exit status, or -1 if there is none; the error says what happened unless that is 0.
 * Past the time limit the program is killed. `output` may be NULL. */
int helper_run(char *const argv[], char *const environment[], int limit_ms,
               struct helper_output *output, struct error *error);
