/* Whose allocation a call is: that of the first function up the stack that is no mere helper. */
#pragma once

#include <stdint.h>

/* From a wrapper's return address, and the stack pointer that its caller had, to the return address
 * that stands for the site; 0 if perfd itself is calling. It keeps errno. */
uintptr_t site_find(uintptr_t caller, uintptr_t stack);
