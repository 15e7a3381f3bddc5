/* Applies selection files at run time: PERFD_SELECT, and the one that perfd-cc has left in a
 * binary. Each function and region is judged once. Whatever fails, one line says so and all are
 * timed. */
#pragma once

#include <stdbool.h>

#include "agent/core/object.h"

/* Reads PERFD_SELECT, unless it has. Hold no lock. */
void select_prepare(void);

/* After select_prepare. It takes no lock and does not allocate. */
bool select_leaves_out_name(const char *name, const char *group);

/* For the function that `object` was found by. The first of a binary waits for the sieve. The
 * thread must be quiet, and hold no lock. */
bool select_leaves_out_function(const struct object *object);

/* When the process ends: names the rules of PERFD_SELECT that nothing has matched. */
void select_tell_unmatched(void);
