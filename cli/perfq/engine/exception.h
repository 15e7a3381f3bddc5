/* What a ClickHouse server says when it refuses a statement. */
#pragma once

#include <stddef.h>

#include "support/error.h"

#define LONGEST_EXCEPTION 600

/* Sets the error to one line with the server's words. Returns -1. */
int exception_tell(const char *server, const char *text, size_t size, struct error *error);
