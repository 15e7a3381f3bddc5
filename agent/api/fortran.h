/* Text as Fortran passes it: without a terminator, and with its length after all arguments. */
#pragma once

#include <string.h>

#include "support/macros.h"

/* Some compilers pass an int, and leave the rest of the register to chance. */
typedef unsigned hidden_length;

/* As in Fortran's own comparisons, trailing blanks do not count. Nor does a C terminator. */
ALWAYS_INLINE size_t fortran_trimmed(const char *name, size_t length)
{
    while (length >= 8 && memcmp(name + length - 8, "        ", 8) == 0)
        length -= 8;
    while (length > 0 && (name[length - 1] == ' ' || name[length - 1] == '\0'))
        length--;
    return length;
}
