#include "collectd/collector.h"

#include <fcntl.h>
#include <string.h>
#include <sys/queue.h>

#include "client-lib/socket.h"
#include "collectd/binary.h"
#include "collectd/channel.h"
#include "collectd/daemon.h"
#include "collectd/figures.h"
#include "collectd/hello.h"
#include "collectd/run.h"
#include "collectd/sampling/sampler.h"
#include "collectd/trace/tracer.h"
#include "support/cleanup.h"
#include "support/files.h"

/* Processes that get one signal do not all report it at once. */
#define GATHER_MS 100

#define MOST_CLIENTS 8192 /* a rank has one, and a second while it dies */
#define MOST_HELLOS 8     /* of a client; an agent sends up to three */
#define MOST_REQUESTS 8   /* of a client, that await their answer */

struct client {
    LIST_ENTRY(client) link;
    struct collector *collector;
    struct channel *channel; /* NULL once closed; the client stays until its waits are over */
    pid_t pid;
    int hellos, requests;

    struct run *run; /* with `process`: NULL if the client is no longer part of any */
    struct process *process;
    bool sends_batches;
    struct summary *summary;
    struct tap *trace; /* held, so that it goes on while the process is between two runs */

    int waits;
    bool is_dying; /* one of its waits is for the gathering to end */
    struct error problem;
};

/* A Sync or a Dying, which is carried out when all sockets have been read. */
struct errand {
    struct client *client;
    char *store; /* NULL for a Dying */
    uint64_t token;
};

struct collector {
    uv_loop_t *loop;
    char *runtime;
    void (*on_change)(void *owner);
    void *owner;
    LIST_HEAD(, client) clients;
    size_t client_count;
    ARRAY(struct errand) errands;
    bool is_draining;
    ARRAY(struct run *) runs; /* oldest first */
    uv_timer_t gathering;
};

static void on_run_closing(void *owner, struct run *run)
{
    struct collector *collector = owner;
    struct client *client;
    LIST_FOREACH (client, &collector->clients, link) {
        if (client->run == run) {
            client->run = NULL;
            client->process = NULL;
        }
    }
    size_t kept = 0;
    for (size_t i = 0; i < collector->runs.count; i++) {
        if (collector->runs.items[i] != run)
            collector->runs.items[kept++] = collector->runs.items[i];
    }
    collector->runs.count = kept;
    collector->on_change(collector->owner);
}

static bool is_named(const struct run *run, const Wire__Hello *hello, const char *key)
{
    const struct run_facts *facts = run_facts(run);
    return strcmp(facts->key, key) == 0 && strcmp(facts->job, hello->job) == 0 &&
           strcmp(facts->store, hello->store) == 0 && strcmp(facts->node, hello->node) == 0;
}

/* A wrapped process is a run only until it, or something that it started, turns out to be one. */
static void withdraw_launchers(struct collector *collector, const Wire__Hello *hello)
{
    for (size_t key = 0; key < hello->n_launcher_keys; key++) {
        for (size_t i = collector->runs.count; i > 0; i--) {
            if (is_named(collector->runs.items[i - 1], hello, hello->launcher_keys[key]))
                run_withdraw(collector->runs.items[i - 1]);
        }
    }
}

/* The record that this hello carries on, if any. An MPI rank that execs keeps its record, until
 * the new program starts an MPI world of its own. */
static bool find_record(struct client *client, const Wire__Hello *hello)
{
    const struct collector *collector = client->collector;
    for (size_t i = 0; i < collector->runs.count; i++) {
        struct run *run = collector->runs.items[i];
        struct process *process = run_find(run, hello->token);
        if (!process)
            continue;
        bool is_former_rank = run_facts(run)->mpi_library && process_image(process) != hello->image;
        if (is_former_rank && hello->mpi_library[0]) {
            process_take_goodbye(process);
        } else if (is_former_rank ? process_is_running(process)
                                  : is_named(run, hello, hello->run_key)) {
            client->run = run;
            client->process = process;
            return true;
        }
    }
    return false;
}

/* Two processes with one rank are of two runs, whatever their launcher says. */
static struct run *run_for(struct collector *collector, const Wire__Hello *hello)
{
    static const struct run_events events = {on_run_closing};
    for (size_t i = 0; i < collector->runs.count; i++) {
        struct run *run = collector->runs.items[i];
        if (is_named(run, hello, hello->run_key) && !run_has_rank(run, hello->rank))
            return run;
    }
    return *array_push(&collector->runs) =
               run_create(collector->loop, collector->runtime, hello, &events, collector);
}

static int take_hello(struct client *client, const Wire__Hello *hello, struct error *error)
{
    if (client->hellos == MOST_HELLOS)
        return error_set(error, "a connection takes at most %d hellos", MOST_HELLOS);
    if (hello_check(hello, error) < 0)
        return -1;
    int arena = hello->arena_attached ? channel_take_fd(client->channel) : -1;
    int pidfd = hello->pidfd_attached ? channel_take_fd(client->channel) : -1;
    AUTO_CLOSE int pool = hello->pool_attached ? channel_take_fd(client->channel) : -1;
    struct tap *trace = tracer_follow(hello, pool);
    /* Its samples so far go with it from the run that is withdrawn to the one that it joins. */
    struct target *samples = sampler_find(hello->token);
    withdraw_launchers(client->collector, hello);
    if (!find_record(client, hello)) {
        client->run = run_for(client->collector, hello);
        client->process = run_add(client->run, hello, client->pid);
    }
    client->hellos++;
    client->sends_batches = process_greet(client->process, hello, arena, pidfd);
    if (hello->wants_summary && client->sends_batches)
        process_share_summary(client->process, &client->summary);
    if (client->sends_batches)
        process_set_trace(client->process, trace, hello->trace_limit > 0);
    tracer_release(client->trace);
    client->trace = trace;
    run_greet(client->run, hello);
    sampler_release(samples);
    return 0;
}

static bool has_descriptors_again(const struct channel *channel)
{
    AUTO_CLOSE int lowest_free = fcntl(channel_socket(channel), F_DUPFD_CLOEXEC, 0);
    return lowest_free >= 0 && daemon_can_spare(lowest_free);
}

static int take_batch(struct client *client, const Wire__Batch *batch, struct error *error)
{
    if (client->hellos == 0)
        return error_set(error, "a batch came before the hello");
    bool wanted = client->process && client->sends_batches;
    if (wanted && process_take_batch(client->process, batch, error) < 0)
        return -1;

    const Wire__Objects *objects = batch->objects;
    for (size_t i = 0; objects && i < objects->n_attached; i++) {
        AUTO_CLOSE int fd = objects->attached[i] ? channel_take_fd(client->channel) : -1;
        if (fd >= 0 && wanted && i < objects->n_path && i < objects->n_build_id)
            binary_offer(run_binary(client->run, objects->path[i], objects->build_id[i]),
                         take_fd(&fd));
    }
    /* The agent then connects again, and sends those that we had no room for. */
    if (channel_has_lost_fds(client->channel) && has_descriptors_again(client->channel))
        channel_close(client->channel);
    return 0;
}

static void free_if_unused(struct client *client)
{
    if (client->channel || client->waits > 0)
        return;
    struct collector *collector = client->collector;
    LIST_REMOVE(client, link);
    collector->client_count--;
    summary_release(client->summary);
    tracer_release(client->trace);
    free(client);
    collector->on_change(collector->owner);
}

static void end_wait(void *context, const char *problem)
{
    struct client *client = context;
    if (problem[0])
        error_set(&client->problem, "%s", problem);
    if (--client->waits == 0 && client->channel) {
        channel_reply(client->channel, WIRE__REPLY__KIND__DONE, client->problem.text);
        client->problem.text[0] = '\0';
        client->requests = 0;
    }
    free_if_unused(client);
}

static struct waiter add_wait(struct client *client)
{
    client->waits++;
    return (struct waiter){end_wait, client};
}

static void take_goodbye(struct client *client)
{
    if (client->process) {
        process_take_goodbye(client->process);
        run_await_stored(client->run, add_wait(client));
    }
}

static void on_gathered(uv_timer_t *timer)
{
    struct collector *collector = timer->data;
    for (struct client *client = LIST_FIRST(&collector->clients), *next; client; client = next) {
        next = LIST_NEXT(client, link);
        if (!client->is_dying)
            continue;
        client->is_dying = false;
        for (size_t i = 0; i < collector->runs.count; i++)
            run_publish_now(collector->runs.items[i], add_wait(client));
        end_wait(client, "");
    }
}

/* The first task to die can take the whole step with it, so each waits for all runs. */
static void take_dying(struct client *client, uint64_t token)
{
    struct collector *collector = client->collector;
    bool others_run = false;
    for (size_t i = 0; i < collector->runs.count; i++) {
        struct process *process = run_find(collector->runs.items[i], token);
        if (process)
            process_take_death(process);
        others_run |= run_goes_on(collector->runs.items[i]);
    }
    client->waits += !client->is_dying;
    client->is_dying = true;
    if (!others_run || !uv_is_active((uv_handle_t *)&collector->gathering))
        uv_timer_start(&collector->gathering, on_gathered, others_run ? GATHER_MS : 0, 0);
}

/* However many ask, the arenas are read once. */
static void take_syncs(struct collector *collector, struct run *run)
{
    bool is_read = false;
    for (size_t i = 0; i < collector->errands.count; i++) {
        const struct errand *errand = &collector->errands.items[i];
        if (!errand->store || !path_is_same(run_facts(run)->store, errand->store))
            continue;
        (is_read ? run_await_published : run_publish_now)(run, add_wait(errand->client));
        is_read = true;
    }
}

static void run_errands(struct collector *collector)
{
    for (size_t i = 0; i < collector->runs.count; i++)
        take_syncs(collector, collector->runs.items[i]);
    for (size_t i = 0; i < collector->errands.count; i++) {
        struct errand *errand = &collector->errands.items[i];
        if (!errand->store)
            take_dying(errand->client, errand->token);
        free(errand->store);
        end_wait(errand->client, "");
    }
    collector->errands.count = 0;
}

static void read_clients(struct collector *collector)
{
    for (struct client *client = LIST_FIRST(&collector->clients), *next; client; client = next) {
        client->waits++;
        if (client->channel)
            channel_drain(client->channel);
        next = LIST_NEXT(client, link);
        client->waits--;
        free_if_unused(client);
    }
}

/* Hellos that wait in other sockets may be of processes that have ended by now. All of a node's
 * ranks may have errands there too, which join the list, so that the stack does not grow. */
static void drain_clients(struct collector *collector)
{
    if (collector->is_draining)
        return;
    collector->is_draining = true;
    size_t known;
    do {
        known = collector->errands.count;
        read_clients(collector);
    } while (collector->errands.count > known);
    run_errands(collector);
    collector->is_draining = false;
}

static void add_errand(struct errand errand)
{
    struct collector *collector = errand.client->collector;
    add_wait(errand.client);
    *array_push(&collector->errands) = errand;
    drain_clients(collector);
}

static int on_request(void *owner, const void *message, struct error *error)
{
    struct client *client = owner;
    const Wire__Request *request = message;
    if (request->body_case == WIRE__REQUEST__BODY_HELLO)
        return take_hello(client, request->hello, error);
    if (request->body_case == WIRE__REQUEST__BODY_BATCH)
        return take_batch(client, request->batch, error);
    if (request->body_case != WIRE__REQUEST__BODY_GOODBYE &&
        request->body_case != WIRE__REQUEST__BODY_SYNC &&
        request->body_case != WIRE__REQUEST__BODY_DYING)
        return error_set(error, "it is of an unknown kind");
    if (client->requests++ == MOST_REQUESTS)
        return error_set(error, "%d requests already await their answer", MOST_REQUESTS);

    channel_reply(client->channel, WIRE__REPLY__KIND__WORKING, "");
    add_wait(client);
    if (request->body_case == WIRE__REQUEST__BODY_SYNC)
        add_errand((struct errand){client, must_strdup(request->sync->store), 0});
    else if (request->body_case == WIRE__REQUEST__BODY_DYING)
        add_errand((struct errand){client, NULL, request->dying->token});
    else
        take_goodbye(client);
    end_wait(client, "");
    return 0;
}

static void on_closed(void *owner)
{
    struct client *client = owner;
    client->channel = NULL;
    /* Where the kernel has no pidfd, this is the earliest hint that the process has ended. */
    if (client->process)
        process_refresh(client->process, false);
    free_if_unused(client);
}

void collector_adopt(struct collector *collector, int socket)
{
    static const struct channel_events events = {&wire__request__descriptor, FRAME_LIMIT,
                                                 on_request, on_closed};
    struct ucred peer;
    if (socket_peer(socket, &peer) < 0 || peer.uid != geteuid()) {
        close(socket);
        return;
    }
    AUTO_FREE struct client *client = must_calloc(1, sizeof *client);
    client->collector = collector;
    client->pid = peer.pid;
    if (!(client->channel = channel_create(collector->loop, socket, &events, client)))
        return;
    LIST_INSERT_HEAD(&collector->clients, client, link);
    struct channel *channel = TAKE(client)->channel;
    collector->on_change(collector->owner);
    if (++collector->client_count > MOST_CLIENTS) {
        struct error reason;
        error_set(&reason, "the collector already has %d connections", MOST_CLIENTS);
        channel_refuse(channel, reason.text);
    }
}

struct collector *collector_create(uv_loop_t *loop, const char *runtime,
                                   void (*on_change)(void *owner), void *owner)
{
    struct collector *collector = must_calloc(1, sizeof *collector);
    collector->loop = loop;
    collector->runtime = must_strdup(runtime);
    collector->on_change = on_change;
    collector->owner = owner;
    uv_timer_init(loop, &collector->gathering);
    collector->gathering.data = collector;
    return collector;
}

void collector_destroy(struct collector *collector)
{
    free(collector->errands.items);
    free(collector->runs.items);
    free(collector->runtime);
    free(collector);
}

bool collector_is_idle(const struct collector *collector)
{
    return LIST_EMPTY(&collector->clients) && collector->runs.count == 0;
}

void collector_send_figures(const struct collector *collector, const char *service_socket)
{
    figures_send(service_socket, collector->runs.items, collector->runs.count);
}

void collector_publish(struct collector *collector)
{
    drain_clients(collector);
    for (size_t i = 0; i < collector->runs.count; i++)
        run_publish_now(collector->runs.items[i], (struct waiter){0});
}

void collector_abandon(struct collector *collector)
{
    tracer_halt();
    drain_clients(collector);
    for (struct client *client = LIST_FIRST(&collector->clients), *next; client; client = next) {
        next = LIST_NEXT(client, link);
        if (client->channel)
            channel_close(client->channel);
    }
    for (size_t i = 0; i < collector->runs.count; i++)
        run_abandon(collector->runs.items[i]);
}
