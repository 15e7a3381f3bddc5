/* Answers the site service, when it asks for the figures of its metrics file. */
#pragma once

#include "collectd/run.h"

/* Sends the headlines of the runs that go on, as many of the first as one request holds. It never
 * waits, and a failure is no matter: the service asks again. */
void figures_send(const char *service_socket, struct run *const *runs, size_t count);
