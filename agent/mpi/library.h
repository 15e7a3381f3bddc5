/* The program's MPI library, which the agent is not linked with. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* The definition that the program would have got without us, also if it loaded MPI late and with
 * RTLD_LOCAL. NULL if there is none. */
void *library_next(const char *name);

/* A variable of the library, where the library itself sees it: the program may hold the copy. */
void *library_variable(const char *name);

/* True for code of the library or its plug-ins. */
bool library_holds(uintptr_t address);
