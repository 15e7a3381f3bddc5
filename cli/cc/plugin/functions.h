/* Times functions. They are marked as the source is read, and get their probes only after all
 * optimisation, which may be at link time. So what is inlined is not timed, and costs nothing. */
#pragma once

#include "cli/cc/plugin/gcc.h"

/* The mark passes to the function's clones, and to the bodies of its OpenMP constructs. */
void functions_mark(tree function, bool keep_out_of_line);

/* False if splitting off a part of the function, to inline the rest, would spoil its count. */
bool functions_may_split(tree function);

/* Gives the current function its probes if it is marked. Returns what GCC has to do next. */
unsigned functions_instrument(function *body);
