/* What a service is made of: service.c sets it up, and its connections act on it. */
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
    struct map paid_until_ns; /* by user, for max_rate */

    struct roster roster;
    struct monitors *monitors;
    struct standby standby;
    uv_timer_t review;
    uv_timer_cb on_review;

    struct health health;
    struct metrics metrics;
};

/* Has the monitors, the disk and the waiting callers brought up to date, soon. */
static inline void service_changed(void *owner)
{
    struct service *service = owner;
    if (!uv_is_active((uv_handle_t *)&service->review))
        uv_timer_start(&service->review, service->on_review, 0, 0);
}
