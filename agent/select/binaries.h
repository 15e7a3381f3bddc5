/* What the sieve has said of each binary that has instrumented functions. For select.c. */
#pragma once

#include "agent/core/object.h"
#include "support/select/select.h"

/* Whether `selection`, or the binary's own, leaves out the function that `object` was found by.
 * Marks the rules that match any of the binary's functions. */
bool binaries_leave_out(const struct object *object, struct selection *selection);
