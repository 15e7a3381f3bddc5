/* Starts a daemon from inside a program that must not notice. */
#pragma once

#include "support/error.h"

#define SPAWN_FD 3

/* Runs argv[0] in a session of its own, as nobody's child, with /dev/null as its standard streams
 * and `fd` as SPAWN_FD. The caller gets no SIGCHLD, its wait() sees nothing, and no fork handler
 * runs. Returns once the exec has worked or failed. The daemon starts with all signals blocked,
 * and must close whatever other descriptors it inherits. */
int spawn_daemon(char *const argv[], char *const environment[], int fd, struct error *error);
