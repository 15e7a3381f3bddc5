/* What libperfd-gptl needs of the agent. It is a library of its own, so that perfd-wrap does not
 * take the place of a program's real GPTL. The two are built together: nothing here is public. */
#pragma once

#include "agent/api/probe.h"

/* Calls and their times, in ticks of the clock that clock_counter_trusted implies. */
struct laps {
    uint64_t calls, ticks, latest_ticks, min_ticks, max_ticks;
};

/* Times a region for its owner, whether or not the process is being recorded. */
struct stopwatch {
    struct region *region;
    uint64_t started; /* 0 while it is off */
    struct laps laps;
};

/* These are probe_begin and probe_end, with their readings of the clock shared with the stopwatch.
 * Regions may overlap. They return 0, so that a caller can end with a jump to them. */
EXPORT int perfd_bridge_start(struct stopwatch *watch, struct probe_origin origin);
EXPORT int perfd_bridge_stop(struct stopwatch *watch, struct probe_origin origin);

/* Counts a call that took `ticks`, without taking them from the enclosing region's own time. */
EXPORT void perfd_bridge_add_call(struct region *region, uint64_t ticks,
                                  struct probe_origin origin);

/* NULL if the process is not being recorded. */
EXPORT const struct arena_header *perfd_bridge_arena(void);

/* As in agent/core/object.h. */
EXPORT bool perfd_bridge_is_constant(const void *address);

/* As in agent/mpi/library.h: calls to such a function go unrecorded. */
EXPORT void *perfd_bridge_mpi_function(const char *name);
EXPORT void *perfd_bridge_mpi_variable(const char *name);

/* Counts a call with its extremes, but does not add its time. */
ALWAYS_INLINE void laps_count(struct laps *laps, uint64_t ticks)
{
    laps->calls++;
    laps->latest_ticks = ticks;
    if (unlikely(ticks < laps->min_ticks))
        laps->min_ticks = ticks;
    if (unlikely(ticks > laps->max_ticks))
        laps->max_ticks = ticks;
}
