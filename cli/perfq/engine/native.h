/* Just enough of ClickHouse's own protocol to make tables. A cluster tells only that port of its
 * other servers, and without ZooKeeper it passes no CREATE on to them. */
#pragma once

#include <stdint.h>

#include "cli/perfq/engine/account.h"

struct native;

/* Connects without TLS, and logs in. NULL on failure. */
struct native *native_open(const char *host, int port, const struct account *account,
                           struct error *error);
void native_close(struct native *native);

/* HOST:PORT */
const char *native_name(const struct native *native);

/* Runs a statement that has no answer, or a query of one 64-bit integer. */
int native_run(struct native *native, const char *sql, int64_t *number, struct error *error);
