#include "collectd/service/service.h"

#include <signal.h>
#include <sys/resource.h>

#include "collectd/daemon.h"
#include "collectd/service/connection.h"
#include "collectd/service/roster_file.h"
#include "proto/clock.h"

static bool is_needed(const struct service *service)
{
    return service->kind == SERVICE_SITE || !monitors_are_at_rest(service->monitors) ||
           (service->kind == SERVICE_KEEPER &&
            !(LIST_EMPTY(&service->connections) && TAILQ_EMPTY(&service->roster.members)));
}

/* The order is what makes a crash harmless: the roster is on disk and somebody stands by before
 * any hook runs, and callers hear last. */
static void review(uv_timer_t *timer)
{
    struct service *service = timer->data;
    if (service->kind == SERVICE_KEEPER)
        listener_accept(&service->listener);
    bool pause = roster_review(&service->roster);
    roster_save(&service->roster);
    if (service->kind == SERVICE_STANDBY && pause && !monitors_are_at_rest(service->monitors))
        return;

    pause &= service->config.monitors.count > 0;
    if (service->kind != SERVICE_STANDBY)
        standby_keep(&service->standby, pause || !monitors_are_at_rest(service->monitors),
                     service->loop, service_changed, service);
    monitors_drive(service->monitors, pause);
    connections_answer(service);
    metrics_changed(&service->metrics);
    if (!is_needed(service))
        uv_stop(service->loop);
}

void service_start(struct service *service)
{
    signal(SIGCHLD, SIG_IGN);
    signal(SIGPIPE, SIG_IGN);
    daemon_raise_limit(RLIMIT_NOFILE);
    service->loop = uv_default_loop();
    uv_timer_init(service->loop, &service->review);
    service->review.data = service;
    service->on_review = review;
    service->monitors = monitors_create(service->loop, service_changed, service);
    roster_init(&service->roster, service->loop, service_changed, service);
    roster_load(&service->roster);
    service->health.start_s = clock_wall_s();
    metrics_init(&service->metrics, service->loop,
                 (struct exposed){.roster = &service->roster,
                                  .monitors = service->monitors,
                                  .health = &service->health});
    service_changed(service);
}

void service_configure(struct service *service, struct config *config)
{
    config_clear(&service->config);
    service->config = *config;
    *config = (struct config){0};
    policy_clear(&service->policy);
    policy_load(&service->policy, &service->config);
    roster_configure(&service->roster, &service->config);
    monitors_configure(service->monitors, &service->config);
    metrics_configure(&service->metrics,
                      service->kind == SERVICE_SITE ? service->config.metrics_file : NULL,
                      service->config.metrics_interval_s);
    service_changed(service);
}

int service_listen(struct service *service, int socket, struct error *error)
{
    if (!listener_start(&service->listener, service->loop, socket, connection_adopt, service))
        return error_set(error, "what was passed is not a stream socket to listen on");
    return 0;
}
