/* The hooks that perfd-cc's plugin puts around a loop. It has worded the name. */
#include "agent/api/probe.h"

EXPORT void perfd_loop_begin(const char *name);
EXPORT void perfd_loop_end(const char *name);

void perfd_loop_begin(const char *name)
{
    probe_begin_name(name, PROBE_TERMINATED, region_loop, PROBE_ORIGIN);
}

void perfd_loop_end(const char *name)
{
    probe_end_name(name, PROBE_TERMINATED, region_loop, PROBE_ORIGIN);
}
