/* The two daemons that do a service's work where there is none: the keeper and the standby. */
#include <fcntl.h>
#include <signal.h>
#include <sys/prctl.h>

#include "client-lib/places.h"
#include "collectd/daemon.h"
#include "collectd/service/log.h"
#include "collectd/service/modes.h"
#include "collectd/service/service.h"
#include "support/cleanup.h"

/* It stays deaf to SIGTERM, which the batch system sends to a whole job: the job's end is near
 * then, and there is a resume to run. */
int run_keeper(int listener, const char *socket_path)
{
    static struct service service = {.kind = SERVICE_KEEPER};
    struct error error;
    struct config config;
    config_load(&config, NULL, &error); /* perfd-wrap has told of a fault; resumes still work */
    daemon_settle(listener);
    unsetenv("LD_PRELOAD");
    unsetenv("UV_THREADPOOL_SIZE");

    AUTO_FREE char *state_dir = must_format("%s-state", socket_path);
    AUTO_CLOSE int directory = places_open_runtime(state_dir, true, &error);
    if (directory < 0 || fchdir(directory) < 0 || standby_relieve(&error) < 0)
        return EXIT_FAILURE;
    AUTO_CLOSE int log = open("log", O_WRONLY | O_CREAT | O_TRUNC | O_APPEND | O_CLOEXEC, 0600);
    dup2(log, STDERR_FILENO);

    service_start(&service);
    service_configure(&service, &config);
    if (service_listen(&service, listener, &error) < 0)
        return EXIT_FAILURE;
    uv_run(service.loop, UV_RUN_DEFAULT);
    unlink(socket_path);
    return EXIT_SUCCESS;
}

int run_standby(void)
{
    static struct service service = {.kind = SERVICE_STANDBY};
    prctl(PR_SET_NAME, "perfd-standby");
    if (!standby_wait())
        return EXIT_SUCCESS;
    log_line(LOG_NOTICE, "the service has gone; the standby looks after the monitors");
    service_start(&service);
    uv_run(service.loop, UV_RUN_DEFAULT);
    return EXIT_SUCCESS;
}
