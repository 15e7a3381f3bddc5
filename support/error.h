/* The reason for a failure, in memory that the caller owns. The caller decides what to print. */
#pragma once

#include "support/macros.h"

struct error {
    char text[1024];
};

/* Both return -1 and keep errno. An argument may be the error's own text. */
int error_set(struct error *error, const char *format, ...) PRINTF(2, 3);

/* Ends the text with ": " and errno's description. */
int error_errno(struct error *error, const char *format, ...) PRINTF(2, 3);
