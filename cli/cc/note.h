/* Carries a selection into a binary, for the agent to apply where the compiler could not. */
#pragma once

#include "support/error.h"

/* Makes an object file with the text as a note, and returns its path, which the caller frees. The
 * file is in memory, and lasts as long as this process, whatever program that becomes. */
char *note_make_object(const char *text, struct error *error);
