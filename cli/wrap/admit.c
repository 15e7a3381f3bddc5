#include "cli/wrap/admit.h"

#include <sys/param.h>

#include "client-lib/endpoint.h"
#include "client-lib/launch.h"
#include "client-lib/places.h"
#include "client-lib/service.h"
#include "client-lib/site.h"
#include "support/cleanup.h"
#include "support/files.h"
#include "support/text.h"

#define HOOKS_IN_TURN 3 /* a resume under way, a question to systemd, and the pause */
#define LEAST_WAIT_S 10

CLIENT(client, CLIENT_SMALL, CLIENT_SMALL);

static int64_t hooks_wait_ms(const struct config *config)
{
    double longest_s = LEAST_WAIT_S;
    for (size_t i = 0; i < config->monitors.count; i++)
        longest_s = MAX(longest_s, config->monitors.items[i].timeout_s);
    return (int64_t)(HOOKS_IN_TURN * longest_s * 1000);
}

static void take_pause(struct admission *admission, const Wire__Reply *reply)
{
    if (!reply->pause)
        return;
    admission->monitors = reply->pause->state;
    admission->reason = reply->pause->reason;
    admission->until_ms = reply->pause->until_ms;
}

/* The site may keep its state where users cannot get through. */
static const char *usable_runtime(const char *runtime)
{
    struct error ignored;
    AUTO_CLOSE int directory = places_open_runtime(runtime, false, &ignored);
    return directory < 0 ? "" : runtime;
}

static const Wire__Reply *ask_keeper(const struct applicant *applicant,
                                     Wire__ServiceRequest *request, int64_t wait_ms,
                                     struct error *error)
{
    /* The agent may have to start the keeper again, from another working directory. */
    char file[PATH_MAX];
    if (path_absolute(file, config_path(), error) < 0)
        return NULL;
    setenv("PERFD_CONFIG", file, 1);
    static struct endpoint keeper;
    endpoint_init_keeper(&keeper, applicant->runtime, applicant->daemon);

    /* For the hooks, and not for the program, which may start others on other nodes. */
    char node[PROTOCOL_NAME_LIMIT + 1];
    launch_node(node);
    bool is_users_own = text_from_environment("PERFD_NODE");
    setenv("PERFD_NODE", node, 1);
    const Wire__Reply *reply = endpoint_ask_keeper(&client, &keeper, request, wait_ms, error);
    if (!is_users_own)
        unsetenv("PERFD_NODE");
    return reply;
}

struct admission admit(const struct config *config, const struct applicant *applicant,
                       struct error *warning)
{
    Wire__Join join = WIRE__JOIN__INIT;
    join.chosen = applicant->is_chosen;
    join.counts = applicant->counts;
    join.for_parent = applicant->is_parent;
    Wire__ServiceRequest request = WIRE__SERVICE_REQUEST__INIT;
    request.body_case = WIRE__SERVICE_REQUEST__BODY_JOIN;
    request.join = &join;

    static struct error error;
    static char *socket;
    struct admission admission = ADMISSION_NONE;
    int64_t wait_ms = hooks_wait_ms(config);
    socket = site_expand(config->socket);
    const Wire__Reply *reply = service_ask(&client, socket, &request, wait_ms, &error);
    if (reply) {
        admission.service = socket;
        admission.runtime = usable_runtime(reply->runtime);
    } else if (errno == ENOENT && config->monitors.count == 0) {
        return admission;
    } else if (errno == ENOENT && (reply = ask_keeper(applicant, &request, wait_ms, &error))) {
        admission.keeper_wait_ms = wait_ms;
    }

    if (reply) {
        take_pause(&admission, reply);
    } else if (config->monitors.count > 0) {
        bool was_due = config_pauses(config->pause_for, join.chosen, join.counts) || join.counts;
        admission.monitors =
            was_due ? WIRE__PAUSE__STATE__NOT_PAUSED : WIRE__PAUSE__STATE__LEFT_RUNNING;
        admission.reason = was_due ? error.text : "";
    }
    if (admission.monitors == WIRE__PAUSE__STATE__NOT_PAUSED)
        error_set(warning, "the site's monitors are not paused: %s", admission.reason);
    else if (!reply)
        error_set(warning, "%s; going on without it", error.text);
    return admission;
}
