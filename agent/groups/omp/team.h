/* What both ways into OpenMP have in common: the kinds of scope, and a thread's part in a team. */
#pragma once

#include "agent/groups/scopes.h"

#pragma GCC visibility push(hidden)
extern const struct region omp_parallel, omp_loop, omp_sections, omp_task, omp_taskloop;
extern const struct region omp_barrier, omp_taskwait;
extern struct region omp_critical, omp_atomic, omp_ordered;
#pragma GCC visibility pop

/* A parallel region that is under way. */
struct team {
    struct region *region;
    struct arena_path *fork; /* the row of the thread that leads it; NULL if it goes unrecorded */
};

/* In the leading thread, around the runtime's work. */
struct team team_begin(uintptr_t site);
void team_end(const struct team *team);

/* In each of the team's threads, around its share. The leader is member 0. `ticks` is as for
 * perfd_scope_end. */
void team_join(const struct team *team, unsigned member);
void team_leave(const struct team *team, unsigned member, uint64_t ticks);

/* Around a loop or sections. The end does nothing if the team has begun none. */
void team_begin_work(const struct region *kind, uintptr_t site);
void team_end_work(void);

/* A site of 0 is that of the enclosing scope. */
static inline void scope_begin(const struct region *kind, uintptr_t site)
{
    perfd_scope_begin(perfd_scope_region(kind, site));
}

/* malloc and free, as perfd's own calls. A failure is counted as a loss. */
void *team_allocate(size_t size);
void team_free(void *block);
