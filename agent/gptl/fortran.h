/* What Fortran's entry points need to call the C functions. */
#pragma once

#include <limits.h>

#include "agent/api/fortran.h"
#include "agent/gptl/summary.h"

#define UNUSED __attribute__((unused))

/* Copies the text without its trailing blanks, and adds a terminator. Returns `room`. */
const char *fortran_to_c(char room[PATH_MAX], const char *text, hidden_length length);

/* The same, in room that lasts to the end of the enclosing function. */
#define FORTRAN_TO_C(text, length) fortran_to_c(__builtin_alloca(PATH_MAX), text, length)

/* For namelist.f90. */
GPTL_API void perfd_gptl_warn_(const char *text, hidden_length length);
