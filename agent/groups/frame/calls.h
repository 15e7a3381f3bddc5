/* What calls and scopes have in common on their rare ways. */
#pragma once

#include "agent/core/thread.h"

/* The calling thread, ready and claimed; NULL if nothing is to be recorded. */
struct thread *calls_claim(uintptr_t stack);

/* Closes what longjmp or an exception has left, as seen from code that runs at `stack`. */
void calls_close_dead(struct thread *thread, uintptr_t stack);

/* The site itself, unless the program's code has ended with a jump to the call, which then seems to
 * come from the wrapper that ran the code. That wrapper's own site is the next best. */
uintptr_t calls_site(const struct thread *thread, uintptr_t site);
