/* Finds the user's collector on this node, and starts one if there is none. */
#pragma once

#include <limits.h>
#include <stdbool.h>

#include "support/error.h"

#define ENDPOINT_SUFFIX ".sock"

struct endpoint {
    char runtime[PATH_MAX];
    char name[32]; /* of the socket in `runtime` */
    char daemon[PATH_MAX];
    char library_path[PATH_MAX]; /* "LD_LIBRARY_PATH=...", all that the daemon inherits */
};

/* Reads the environment now, so that connecting later need not. */
void endpoint_init(struct endpoint *endpoint, const char *runtime, const char *daemon);

/* A connected socket that does not block. The collector may still be starting up. */
int endpoint_connect(const struct endpoint *endpoint, struct error *error);

/* Connects to a socket in an open directory, whatever the length of its path, and starts nothing.
 * Returns -1 with errno. */
int endpoint_connect_at(int directory, const char *name);

/* Clients connect, and a collector leaves, under the directory's lock, so that nobody connects
 * to one that has decided to go. False if the lock was not free within `wait_ms`. */
bool endpoint_lock(int directory, int wait_ms);
void endpoint_unlock(int directory);
