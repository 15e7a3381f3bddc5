/* The procedures of perfd.f90 that take a name. */
#include "agent/api/fortran.h"

#include "agent/api/perfd.h"
#include "agent/api/probe.h"

EXPORT void perfd_begin_(const char *name, hidden_length length);
EXPORT void perfd_end_(const char *name, hidden_length length);
EXPORT perfd_handle perfd_handle_of_(const char *name, hidden_length length);
EXPORT double perfd_seconds_(const char *name, hidden_length length);

void perfd_begin_(const char *name, hidden_length length)
{
    probe_begin_name(name, fortran_trimmed(name, length), region_user, PROBE_ORIGIN);
}

void perfd_end_(const char *name, hidden_length length)
{
    probe_end_name(name, fortran_trimmed(name, length), region_user, PROBE_ORIGIN);
}

perfd_handle perfd_handle_of_(const char *name, hidden_length length)
{
    return (perfd_handle)probe_region(name, fortran_trimmed(name, length), region_user);
}

double perfd_seconds_(const char *name, hidden_length length)
{
    return probe_seconds(probe_region(name, fortran_trimmed(name, length), region_user));
}
