/* The site service: it pauses the monitors for profiled jobs, and starts their collectors.
 * It keeps nothing that is not on disk or known to the kernel, so it may be killed at any time. */
#pragma once

#include "collectd/listener.h"
#include "collectd/service/collectors.h"
#include "collectd/service/health.h"
#include "collectd/service/metrics.h"
#include "collectd/service/monitors.h"
#include "collectd/service/policy.h"
#include "collectd/service/roster.h"
#include "collectd/service/standby.h"

enum service_kind {
    SERVICE_SITE,
    SERVICE_KEEPER,  /* for one user, where the site has none; it leaves when it is not needed */
    SERVICE_STANDBY, /* see standby.h; it has no socket and no configuration */
};

struct service {
    enum service_kind kind;
    uv_loop_t *loop;
    struct config config;
    struct policy policy;
    struct collectors collectors;
    struct listener listener;
    LIST_HEAD(, connection) connections;

    struct roster roster;
    struct monitors *monitors;
    struct standby standby;
    uv_timer_t review;

    struct health health;
    struct metrics metrics;
};

/* Takes up where the last service left off. It must have charge, in the state directory. */
void service_start(struct service *service);

/* Takes over a configuration. */
void service_configure(struct service *service, struct config *config);

/* Has the monitors, the disk and the waiting callers brought up to date, soon. */
void service_changed(void *service);

/* Serves a listening socket. */
int service_listen(struct service *service, int socket, struct error *error);
