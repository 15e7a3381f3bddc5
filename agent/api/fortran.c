/* The procedures of perfd.f90 that take a name. Compilers pass its length after the arguments. */
#include "agent/api/perfd.h"
#include "agent/api/probe.h"

/* Some compilers pass an int, and leave the rest of the register to chance. */
typedef unsigned hidden_length;

EXPORT void perfd_begin_(const char *name, hidden_length length);
EXPORT void perfd_end_(const char *name, hidden_length length);
EXPORT perfd_handle perfd_handle_of_(const char *name, hidden_length length);
EXPORT double perfd_seconds_(const char *name, hidden_length length);

/* As in Fortran's own comparisons, trailing blanks do not count. Nor does a C terminator. */
ALWAYS_INLINE size_t trimmed(const char *name, size_t length)
{
    while (length >= 8 && memcmp(name + length - 8, "        ", 8) == 0)
        length -= 8;
    while (length > 0 && (name[length - 1] == ' ' || name[length - 1] == '\0'))
        length--;
    return length;
}

void perfd_begin_(const char *name, hidden_length length)
{
    probe_begin_name(name, trimmed(name, length), region_user, PROBE_ORIGIN);
}

void perfd_end_(const char *name, hidden_length length)
{
    probe_end_name(name, trimmed(name, length), region_user, PROBE_ORIGIN);
}

perfd_handle perfd_handle_of_(const char *name, hidden_length length)
{
    return (perfd_handle)probe_region(name, trimmed(name, length), region_user);
}

double perfd_seconds_(const char *name, hidden_length length)
{
    return probe_seconds(probe_region(name, trimmed(name, length), region_user));
}
