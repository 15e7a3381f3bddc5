/* Requests to the site service. Nothing here allocates. */
#pragma once

#include "client-lib/client.h"

/* Both return the reply, which lasts until the client's next use, or NULL with the reason. The
 * daemon has `wait_ms` for its hooks. A daemon that is being restarted is asked again. */

/* On failure errno is ENOENT if the site has no service, ECONNREFUSED if its service is not
 * running, and otherwise 0. */
const Wire__Reply *service_ask(struct client *client, const char *socket_path,
                               Wire__ServiceRequest *request, int64_t wait_ms, struct error *error);

/* For a daemon that stands in for it. The connector returns a socket to `place`, or -1. */
typedef int service_connector(const void *place, struct error *error);
const Wire__Reply *service_ask_through(struct client *client, service_connector *connector,
                                       const void *place, Wire__ServiceRequest *request,
                                       int64_t wait_ms, struct error *error);

/* Has a collector started on `listener`, as this user and outside the job. One thread at a time. */
int service_start_collector(const char *socket_path, const char *collector_path, int listener,
                            struct error *error);
