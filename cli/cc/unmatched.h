/* Lists the rules that matched nothing in finished programs and libraries. */
#pragma once

#include "support/select/select.h"

/* Prints a line for each, and returns how many, or -1. A rule that the plugin has seen is judged by
 * the build's record; any other by the binaries' symbols, as it would be at run time. */
int unmatched_list(struct selection *selection, const char *path, char *const *binaries,
                   const char *agent, struct error *error);
