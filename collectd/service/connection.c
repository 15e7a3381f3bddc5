#include "collectd/service/connection.h"

#include <string.h>
#include <sys/param.h>

#include "build_config.h"
#include "collectd/service/log.h"
#include "proto/clock.h"
#include "support/cleanup.h"
#include "support/proc.h"
#include "support/text.h"

#define REQUEST_LIMIT FIGURES_LIMIT /* no other request is as long */
#define REQUEST_WAIT_MS 5000
#define BURST_S 10 /* a user may make so many seconds' worth of connections at once */
#define STATUS_LIMIT (FRAME_REPLY_LIMIT - 1024)

struct connection {
    uv_timer_t patience; /* for its request */
    LIST_ENTRY(connection) link;
    struct service *service;
    struct channel *channel;
    struct caller caller;
    enum {
        EXPECTS_REQUEST,
        AWAITS_REVIEW,
        AWAITS_HOOKS,
    } stage;
    Wire__Pause pause; /* for a join */
    char *runtime;
    enum refusal refusal; /* why, if it is refused */
};

static void free_connection(uv_handle_t *handle)
{
    struct connection *connection = handle->data;
    caller_clear(&connection->caller);
    free(connection->runtime);
    free(connection);
}

static void on_closed(void *owner)
{
    struct connection *connection = owner;
    if (connection->channel && channel_has_refused(connection->channel))
        connection->service->health.refusals[connection->refusal]++;
    LIST_REMOVE(connection, link);
    uv_close((uv_handle_t *)&connection->patience, free_connection);
    if (connection->service->kind == SERVICE_KEEPER)
        service_changed(connection->service);
}

static void answer(struct connection *connection, char *status)
{
    struct error problem;
    Wire__Pause *pause = &connection->pause;
    if (pause->state == WIRE__PAUSE__STATE__PAUSED &&
        monitors_check_paused(connection->service->monitors, &problem) < 0) {
        pause->state = WIRE__PAUSE__STATE__NOT_PAUSED;
        pause->reason = problem.text;
    }
    Wire__Reply reply = WIRE__REPLY__INIT;
    reply.kind = WIRE__REPLY__KIND__DONE;
    reply.pause = pause;
    reply.runtime = connection->runtime;
    reply.status = status;
    channel_send(connection->channel, &reply);
    pause->reason = NULL;
    channel_close(connection->channel);
}

void connections_answer(struct service *service)
{
    bool settled = monitors_are_settled(service->monitors);
    for (struct connection *connection = LIST_FIRST(&service->connections), *next; connection;
         connection = next) {
        next = LIST_NEXT(connection, link);
        if (connection->stage == AWAITS_REVIEW || (connection->stage == AWAITS_HOOKS && settled))
            answer(connection, NULL);
    }
}

static void await(struct connection *connection, bool hooks)
{
    connection->stage = hooks ? AWAITS_HOOKS : AWAITS_REVIEW;
    channel_reply(connection->channel, WIRE__REPLY__KIND__WORKING, "");
    service_changed(connection->service);
}

static void give_runtime(struct connection *connection)
{
    struct error error;
    char runtime[PATH_MAX];
    if (collectors_make_runtime(&connection->service->collectors, &connection->caller.rights,
                                runtime, &error) == 0)
        connection->runtime = must_strdup(runtime);
    else
        log_line(LOG_ERR, "%s", error.text);
}

static int take_join(struct connection *connection, const Wire__Join *join, struct error *error)
{
    struct service *service = connection->service;
    const struct caller *caller = &connection->caller;
    uid_t uid = caller->rights.uid;
    pid_t pid = join->for_parent ? proc_parent(caller->pid) : caller->pid;
    if (pid <= 0 || (join->for_parent && proc_user(pid) != uid))
        return error_set(error, "the program is not a process of the caller's");
    if (roster_count(&service->roster, uid, false) >= service->config.max_connections) {
        connection->refusal = REFUSAL_MAX_CONNECTIONS;
        return error_set(error, "this user has %ld profiled processes here (max_connections)",
                         service->config.max_connections);
    }

    Wire__Pause *pause = &connection->pause;
    pause->state = policy_decide(&service->policy, caller, join, (const char **)&pause->reason);
    bool pauses = pause->state == WIRE__PAUSE__STATE__PAUSED;
    char id[CALLER_JOB_LIMIT + 1];
    caller_job_of(pid, id);
    struct job *job = roster_job(&service->roster, uid, id);
    roster_add(&service->roster, pauses ? ROLE_PAUSER : ROLE_PROGRAM, uid, pid, proc_token(pid),
               job);
    pause->until_ms = job->limit_at;
    if (pauses && job->limit_at && clock_ms() >= job->limit_at) {
        pause->state = WIRE__PAUSE__STATE__NOT_PAUSED;
        pause->reason = "the job has outlasted the site's max_pause";
    }
    if (service->kind == SERVICE_SITE)
        give_runtime(connection);
    await(connection, pause->state == WIRE__PAUSE__STATE__PAUSED);
    return 0;
}

static int take_start(struct connection *connection, const Wire__StartCollector *start,
                      struct error *error)
{
    struct service *service = connection->service;
    const struct rights *rights = &connection->caller.rights;
    AUTO_CLOSE int listener = channel_take_fd(connection->channel);
    if (service->kind != SERVICE_SITE || listener < 0 || start->socket_path[0] != '/')
        return error_set(error, "a collector needs the site service, a socket and its path");
    if (roster_count(&service->roster, rights->uid, true) >= service->config.max_collectors) {
        connection->refusal = REFUSAL_MAX_COLLECTORS;
        log_line(LOG_NOTICE, "user %u has reached max_collectors", rights->uid);
        return error_set(error, "this user has %ld collectors here (max_collectors)",
                         service->config.max_collectors);
    }
    struct collector_order order = {rights, service->config.collector_bytes, start->socket_path,
                                    listener, connection->channel};
    char job[CALLER_JOB_LIMIT + 1];
    caller_job_of(connection->caller.pid, job);
    pid_t pid = collectors_start(&service->collectors, &order, error);
    if (pid < 0)
        return -1;
    roster_add_collector(&service->roster, rights->uid, pid, proc_token(pid), job);
    service->health.collectors_started++;
    channel_close(connection->channel);
    return 0;
}

static int take_job_event(struct connection *connection, const Wire__JobEvent *event,
                          struct error *error)
{
    struct roster *roster = &connection->service->roster;
    long number;
    if (connection->caller.rights.uid != geteuid())
        return error_set(error, "only the batch system, as root, tells of jobs");
    if (!text_to_long(event->job, 0, LONG_MAX, &number) || strlen(event->job) > CALLER_JOB_LIMIT)
        return error_set(error, "a job's id is a number");
    if (event->ended)
        roster_end_job(roster, event->job);
    else
        roster_start_job(roster, event->uid, event->job);
    await(connection, false);
    return 0;
}

static void take_status(struct connection *connection)
{
    static const char cut[] = "\n(and more)\n";
    const struct service *service = connection->service;
    AUTO_FREE char *text = NULL;
    size_t size = 0;
    FILE *out = open_memstream(&text, &size);
    if (out) {
        fprintf(out, "service %d: perfd " PERFD_VERSION "\n", getpid());
        monitors_describe(service->monitors, out);
        roster_describe(&service->roster, connection->caller.rights.uid, out);
        fclose(out);
    }
    if (size > STATUS_LIMIT)
        memcpy(memrchr(text, '\n', STATUS_LIMIT - sizeof cut), cut, sizeof cut);
    answer(connection, text);
}

static int on_request(void *owner, const void *message, struct error *error)
{
    struct connection *connection = owner;
    const Wire__ServiceRequest *request = message;
    if (connection->stage != EXPECTS_REQUEST)
        return error_set(error, "a connection takes one request");
    uv_timer_stop(&connection->patience);
    switch (request->body_case) {
    case WIRE__SERVICE_REQUEST__BODY_JOIN:
        return take_join(connection, request->join, error);
    case WIRE__SERVICE_REQUEST__BODY_LEAVE:
        roster_leave(&connection->service->roster, connection->caller.pid);
        await(connection, true);
        return 0;
    case WIRE__SERVICE_REQUEST__BODY_START_COLLECTOR:
        return take_start(connection, request->start_collector, error);
    case WIRE__SERVICE_REQUEST__BODY_JOB_EVENT:
        return take_job_event(connection, request->job_event, error);
    case WIRE__SERVICE_REQUEST__BODY_STATUS:
        take_status(connection);
        return 0;
    case WIRE__SERVICE_REQUEST__BODY_FIGURES:
        if (metrics_take(&connection->service->metrics, &connection->caller, request->figures,
                         error) < 0)
            return -1;
        channel_close(connection->channel);
        return 0;
    default:
        return error_set(error, "it is not one for the site service");
    }
}

static void on_patience_over(uv_timer_t *timer)
{
    struct connection *connection = timer->data;
    channel_close(connection->channel);
}

/* Each connection moves a time of its user's on by 1 / max_rate, which may run BURST_S ahead. */
static bool is_within_rate(struct service *service, uid_t uid)
{
    const uint64_t second_ns = 1000000000, now_ns = clock_ns(CLOCK_MONOTONIC);
    uint64_t until_ns = MAX((uintptr_t)map_get(&service->paid_until_ns, uid), now_ns) +
                        second_ns / (uint64_t)service->config.max_rate;
    if (until_ns > now_ns + BURST_S * second_ns)
        return false;
    must_put(&service->paid_until_ns, uid, (void *)(uintptr_t)until_ns);
    return true;
}

static int check_welcome(struct connection *newcomer, struct error *error)
{
    struct service *service = newcomer->service;
    uid_t uid = newcomer->caller.rights.uid;
    if (geteuid() != 0 && uid != geteuid())
        return error_set(error, "it is not run by root, and serves only its own user");
    if (uid != 0 && !is_within_rate(service, uid)) {
        newcomer->refusal = REFUSAL_MAX_RATE;
        return error_set(error, "this user connects to it more than %ld times a second (max_rate)",
                         service->config.max_rate);
    }
    long count = 0;
    const struct connection *connection;
    LIST_FOREACH (connection, &service->connections, link)
        count += connection->caller.rights.uid == uid;
    if (count <= service->config.max_connections)
        return 0;
    newcomer->refusal = REFUSAL_MAX_CONNECTIONS;
    return error_set(error, "this user has %ld connections to it (max_connections)",
                     service->config.max_connections);
}

void connection_adopt(void *owner, int socket)
{
    static const struct channel_events events = {&wire__service_request__descriptor, REQUEST_LIMIT,
                                                 on_request, on_closed};
    struct service *service = owner;
    struct connection *connection = must_calloc(1, sizeof *connection);
    *connection = (struct connection){.service = service, .pause = WIRE__PAUSE__INIT};
    uv_timer_init(service->loop, &connection->patience);
    connection->patience.data = connection;
    LIST_INSERT_HEAD(&service->connections, connection, link);

    struct error error;
    bool is_known = caller_identify(&connection->caller, socket) == 0;
    if (!(connection->channel = channel_create(service->loop, socket, &events, connection))) {
        on_closed(connection);
    } else if (is_known ? check_welcome(connection, &error) < 0
                        : error_set(&error, "it cannot tell who is calling")) {
        channel_refuse(connection->channel, error.text);
    } else {
        uv_timer_start(&connection->patience, on_patience_over, REQUEST_WAIT_MS, 0);
    }
}
