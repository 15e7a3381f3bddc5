/* The limits on what a client may say about itself. */
#pragma once

#include "proto/perfd.pb-c.h"
#include "support/error.h"

/* Says which field is wrong. What passes is safe to build file names from, once escaped. */
int hello_check(const Wire__Hello *hello, struct error *error);
