/* What the kernel says of a process that seems to stand still. */
#pragma once

#include <stdbool.h>
#include <sys/types.h>

/* True if it is stopped. Otherwise `asleep` gets the kernel's function that its main thread sleeps
 * in; it stays as it is if the thread runs, or the kernel does not say. */
bool tasks_state(pid_t pid, char *asleep, size_t size);

/* Its threads, without perfd's. */
int tasks_count(pid_t pid);
