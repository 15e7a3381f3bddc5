/* The commands that talk to a running service. */
#include <fcntl.h>
#include <poll.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

#include "client-lib/launch.h"
#include "client-lib/service.h"
#include "client-lib/site.h"
#include "collectd/service/child.h"
#include "collectd/service/log.h"
#include "collectd/service/modes.h"
#include "proto/clock.h"
#include "support/cleanup.h"
#include "support/files.h"
#include "support/text.h"

#define START_WAIT_MS 3000

CLIENT(client, CLIENT_SMALL, FRAME_REPLY_LIMIT);

int show_status(const struct config *config)
{
    Wire__Status status = WIRE__STATUS__INIT;
    Wire__ServiceRequest request = WIRE__SERVICE_REQUEST__INIT;
    request.body_case = WIRE__SERVICE_REQUEST__BODY_STATUS;
    request.status = &status;

    struct error error;
    AUTO_FREE char *socket = site_expand(config->socket);
    const Wire__Reply *reply = service_ask(&client, socket, &request, 0, &error);
    if (!reply) {
        log_line(LOG_ERR, "%s", error.text);
        return EXIT_FAILURE;
    }
    return fputs(reply->status, stdout) < 0;
}

/* Slurm waits for whoever keeps a prolog's output open, and the service must carry no job's
 * variables into the hooks. */
static _Noreturn void become_service(const char *state_dir, const char *config_file)
{
    char node[PROTOCOL_NAME_LIMIT + 1], self[PATH_MAX];
    launch_node(node);
    AUTO_FREE char *log = must_format("%s/service.log", state_dir);
    if (fork() != 0 || !realpath("/proc/self/exe", self))
        _exit(EXIT_SUCCESS);
    child_mute(STDIN_FILENO);
    child_mute(STDOUT_FILENO);
    child_mute(STDERR_FILENO);
    umask(022);
    mkdir(state_dir, 0755);
    dup2(open(log, O_WRONLY | O_CREAT | O_APPEND | O_NOFOLLOW, 0600), STDERR_FILENO);
    environ = (char *[]){"PATH=/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin",
                         must_format("PERFD_NODE=%s", node), NULL};
    child_exec((char *[]){self, "--service", "--config", (char *)config_file, NULL}, STDERR_FILENO);
    _exit(EXIT_FAILURE);
}

static bool is_absent(void)
{
    return errno == ENOENT || errno == ECONNREFUSED;
}

int tell_job_event(const struct config *config, const char *config_file, bool ended,
                   bool may_start_service)
{
    long uid;
    Wire__JobEvent event = WIRE__JOB_EVENT__INIT;
    event.job = getenv("SLURM_JOB_ID");
    event.ended = ended;
    if (!event.job || !text_to_long(getenv("SLURM_JOB_UID"), 0, UINT32_MAX, &uid)) {
        log_line(LOG_ERR, "this is for Slurm's prolog and epilog, which set SLURM_JOB_ID and "
                          "SLURM_JOB_UID");
        return EXIT_FAILURE;
    }
    event.uid = (uint32_t)uid;
    Wire__ServiceRequest request = WIRE__SERVICE_REQUEST__INIT;
    request.body_case = WIRE__SERVICE_REQUEST__BODY_JOB_EVENT;
    request.job_event = &event;

    struct error error;
    AUTO_FREE char *socket = site_expand(config->socket);
    AUTO_FREE char *state_dir = site_expand(config->state_dir);
    const Wire__Reply *reply = service_ask(&client, socket, &request, 0, &error);
    if (!reply && is_absent() && may_start_service) {
        if (child_fork() == 0)
            become_service(state_dir, config_file);
        int64_t deadline = clock_ms() + START_WAIT_MS;
        while (!(reply = service_ask(&client, socket, &request, 0, &error)) && is_absent() &&
               clock_ms() < deadline)
            poll(NULL, 0, 2);
    }
    if (!reply)
        log_line(LOG_ERR, "%s", error.text);
    return reply ? EXIT_SUCCESS : EXIT_FAILURE;
}
