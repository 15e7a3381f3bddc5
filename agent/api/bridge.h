/* What libperfd-gptl needs of the agent. It is a library of its own, so that perfd-wrap does not
 * take the place of a program's real GPTL. The two are built together: nothing here is public. */
#pragma once

#include "agent/api/probe.h"
#include "agent/counters/counts.h"

/* Calls and their times, in ticks of the clock that clock_counter_trusted implies. */
struct laps {
    uint64_t calls, ticks, latest_ticks, min_ticks, max_ticks;
};

struct lap_counts {
    struct counts at_start, sum;
};

/* Times a region for its owner, whether or not the process is being recorded. */
struct stopwatch {
    struct region *region;
    uint64_t started; /* 0 while it is off */
    struct laps laps;
    struct lap_counts *counts; /* may be NULL */
};

/* These are probe_begin and probe_end, with their readings of the clock shared with the stopwatch.
 * Regions may overlap. They return 0, so that a caller can end with a jump to them. */
EXPORT int perfd_bridge_start(struct stopwatch *watch, struct probe_origin origin);
EXPORT int perfd_bridge_stop(struct stopwatch *watch, struct probe_origin origin);

/* Counts a call that took `ticks`, without taking them from the enclosing region's own time. */
EXPORT void perfd_bridge_add_call(struct region *region, uint64_t ticks,
                                  struct probe_origin origin);

/* As in agent/counters: counters_add, which has the process join; counts_value; path_rows_counts;
 * and the two of codes.h. */
EXPORT int perfd_bridge_count(const char *list, struct event_list *added, struct error *error);
EXPORT int perfd_bridge_value(const struct counts *counts, double seconds, const char *word,
                              double *value, struct error *error);
EXPORT void perfd_bridge_path_counts(const struct arena_path *path, struct counts *counts);
EXPORT int perfd_bridge_name_to_code(const char *name, int *code, struct error *error);
EXPORT int perfd_bridge_code_to_name(int code, char name[CATALOGUE_EVENT_LIMIT + 1],
                                     struct error *error);

/* NULL if the event at that place is not being counted. */
EXPORT const char *perfd_bridge_event_name(size_t event);

/* Initialises PAPI, if the program has it. */
EXPORT int perfd_bridge_start_programs_papi(struct error *error);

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
