/* Processes that the service starts. It has one thread, so a child may do anything before exec,
 * and it waits for none: it ignores SIGCHLD and follows them with a watch. */
#pragma once

#include <sys/types.h>

/* Like fork. The child has its own session and all signals blocked, so that what is meant for the
 * service or for a job does not cut its work short. */
pid_t child_fork(void);

/* Runs a program, searching PATH, with the signals that a new process would have, in / and with
 * only the descriptors up to `last_fd`. Returns only on failure, with errno. */
void child_exec(char *const argv[], int last_fd);

/* Points a descriptor at /dev/null. */
void child_mute(int fd);
