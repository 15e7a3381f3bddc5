/* Tells the user's code from code that allocates on its behalf, by the names of functions and
 * libraries. */
#pragma once

#include <stdint.h>

enum role {
    ROLE_USER,
    ROLE_HELPER,  /* what it allocates is its caller's: std::vector, Fortran's PACK */
    ROLE_GIVER,   /* and so is what keepers allocate for it: strdup, getline */
    ROLE_KEEPER,  /* what it allocates is the library's own: printf, dlopen, Fortran's OPEN */
    ROLE_WRAPPER, /* of a trace group */
    ROLE_AGENT,   /* what it allocates is not the program's */
};

/* The role of the code that a call returns to. The first in each binary reads its symbols. It takes
 * the loader's lock, and the thread's calls must be perfd's own. */
enum role role_of(uintptr_t return_address);
