/* A place for code that runs when an exception leaves a function that is optimised already. */
#pragma once

#include "cli/cc/plugin/gcc.h"

/* Leads all such exceptions through a new block, whose last statement sends them on their way.
 * NULL if none can leave. It must come before GCC's "resx" pass. */
basic_block unwinding_add_cleanup(function *body);
