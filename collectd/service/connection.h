/* The service's callers. Each makes one request, which is untrusted and small. */
#pragma once

#include "collectd/service/parts.h"

/* Takes over a socket, or refuses it if its user has too many. */
void connection_adopt(void *service, int socket);

/* Answers those whose wait is over. */
void connections_answer(struct service *service);
