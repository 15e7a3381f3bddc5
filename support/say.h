/* One line on stderr. */
#pragma once

#include "support/macros.h"

/* Writes "WHO: TEXT\n" in one piece, with control characters replaced. It allocates nothing,
 * keeps errno and raises no signal, so it is safe inside the application. */
void say(const char *who, const char *format, ...) PRINTF(2, 3);
