/* Finds one of the user's daemons on this node, and starts it if it is not there. */
#pragma once

#include <limits.h>
#include <stdbool.h>

#include "client-lib/client.h"

#define ENDPOINT_SUFFIX ".sock"

struct endpoint {
    char runtime[PATH_MAX];
    char name[40]; /* of the socket in `runtime` */
    char daemon[PATH_MAX];
    bool is_keeper;
    char service[PATH_MAX];      /* the socket of the service that starts collectors, or empty */
    char library_path[PATH_MAX]; /* "LD_LIBRARY_PATH=...", all that a collector inherits */
};

/* A collector. Reads the environment now, so that connecting later need not. */
void endpoint_init(struct endpoint *endpoint, const char *runtime, const char *daemon,
                   const char *service);

/* The keeper, which stands in for a missing site service and runs the hooks as the user. */
void endpoint_init_keeper(struct endpoint *endpoint, const char *runtime, const char *daemon);

/* A connected socket that does not block. The daemon may still be starting up. */
int endpoint_connect(const struct endpoint *endpoint, struct error *error);

/* As service_ask does. */
const Wire__Reply *endpoint_ask_keeper(struct client *client, const struct endpoint *keeper,
                                       Wire__ServiceRequest *request, int64_t wait_ms,
                                       struct error *error);

/* Clients connect, and a collector leaves, under the directory's lock, so that nobody connects
 * to one that has decided to go. False if the lock was not free within `wait_ms`. */
bool endpoint_lock(int directory, int wait_ms);
void endpoint_unlock(int directory);
