/* Whose call an allocation or a lock is: that of the first function up the stack that is no mere
 * helper. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* From a wrapper's return address, and the stack pointer that its caller had, to the return address
 * that stands for the site; 0 if perfd itself is calling. It keeps errno. */
uintptr_t site_find(uintptr_t caller, uintptr_t stack);

/* For a result of site_find: false if it is in a library that made the call for itself. */
bool site_is_users(uintptr_t site);
