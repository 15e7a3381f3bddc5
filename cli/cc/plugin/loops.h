/* Times a function's loops. The probes stand outside each loop, which is optimised as ever. */
#pragma once

#include "cli/cc/plugin/gcc.h"

/* Level 1 is the outer loops. It must come before GCC lowers OpenMP and exceptions. */
void loops_instrument(tree function, const std::string &name, int levels);
