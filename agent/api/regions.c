/* The functions of perfd.h. */
#include "agent/api/perfd.h"

#include "agent/api/probe.h"

void perfd_begin(const char *name)
{
    probe_begin_name(name, PROBE_TERMINATED, region_user, PROBE_ORIGIN);
}

void perfd_end(const char *name)
{
    probe_end_name(name, PROBE_TERMINATED, region_user, PROBE_ORIGIN);
}

perfd_handle perfd_handle_of(const char *name)
{
    return (perfd_handle)probe_region(name, PROBE_TERMINATED, region_user);
}

void perfd_begin_handle(perfd_handle handle)
{
    if (likely(handle))
        probe_begin((struct region *)handle, PROBE_ORIGIN);
    else
        probe_begin_name_slowly(NULL, 0, region_user, PROBE_ORIGIN);
}

void perfd_end_handle(perfd_handle handle)
{
    if (likely(handle))
        probe_end((struct region *)handle, PROBE_ORIGIN);
    else
        probe_end_name_slowly(NULL, 0, region_user, PROBE_ORIGIN);
}

perfd_handle perfd_begin_scope(const char *name)
{
    return (perfd_handle)probe_begin_name(name, PROBE_TERMINATED, region_user, PROBE_ORIGIN);
}

double perfd_seconds(const char *name)
{
    return probe_seconds(probe_region(name, PROBE_TERMINATED, region_user));
}
