/* Who is at the other end of a connection, as the kernel tells it and never by their own word. */
#pragma once

#include <stdbool.h>

#include "support/rights.h"

#define CALLER_JOB_LIMIT 20 /* digits */

struct caller {
    pid_t pid;
    struct rights rights;
};

int caller_identify(struct caller *caller, int socket);
void caller_clear(struct caller *caller);

bool caller_is_in_group(const struct caller *caller, gid_t group);

/* The Slurm job that a process belongs to, by its cgroup or else by the slurmstepd above it.
 * Empty if there is none. */
void caller_job_of(pid_t pid, char job[CALLER_JOB_LIMIT + 1]);

/* The same from the text of /proc/PID/cgroup. */
bool caller_job_in_cgroups(char *cgroups, char job[CALLER_JOB_LIMIT + 1]);
