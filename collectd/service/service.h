/* The site service: it pauses the monitors for profiled jobs, and starts their collectors.
 * It keeps nothing that is not on disk or known to the kernel, so it may be killed at any time. */
#pragma once

#include "collectd/service/parts.h"

/* Takes up where the last service left off. It must have charge, in the state directory. */
void service_start(struct service *service);

/* Takes over a configuration. */
void service_configure(struct service *service, struct config *config);

/* Serves a listening socket. */
int service_listen(struct service *service, int socket, struct error *error);
