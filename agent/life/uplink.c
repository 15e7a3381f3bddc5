#include "agent/life/uplink.h"

#include "agent/core/object.h"
#include "agent/core/tables.h"
#include "agent/site/site.h"
#include "agent/trace/pool.h"
#include "client-lib/client.h"
#include "client-lib/endpoint.h"
#include "proto/batcher.h"
#include "support/cleanup.h"
#include "support/proc.h"

#define ALIVE_WAIT_MS 1000 /* for a sign of life from the collector */
#define DONE_WAIT_MS 10000 /* for it to store and publish */
#define REQUEST_TRIES 3
#define LONGEST_BACKOFF_MS 60000

CLIENT(client, FRAME_LIMIT, CLIENT_SMALL);
static struct endpoint endpoint;
static struct batcher *batcher;
static Wire__Hello *hello;
static bool hello_due, rows_due;

/* A collector that dies as it starts must not be started every second for days. */
static int64_t connected_at, backoff_ms;

int uplink_init(Wire__Hello *given, struct error *error)
{
    if (site_find_collector(&endpoint, given, error) < 0)
        return -1;
    hello = given;
    batcher = batcher_create(tables.header, tables.size, error);
    return batcher ? 0 : -1;
}

void uplink_forget(void)
{
    client_close(&client);
    batcher_destroy(TAKE(batcher));
}

static enum client_result send_hello(struct error *error)
{
    int fds[3];
    size_t count = 0;
    AUTO_CLOSE int pidfd = proc_open_pidfd(getpid());
    int arena = held_fd_get(&tables.memfd);
    if ((hello->arena_attached = arena >= 0))
        fds[count++] = arena;
    if ((hello->pidfd_attached = pidfd >= 0))
        fds[count++] = pidfd;
    int trace = held_fd_get(&pool_memfd);
    if ((hello->pool_attached = trace >= 0))
        fds[count++] = trace;

    Wire__Request request = WIRE__REQUEST__INIT;
    request.body_case = WIRE__REQUEST__BODY_HELLO;
    request.hello = hello;
    hello_due = false;
    batcher_rewind(batcher);
    rows_due = true;
    enum client_result result = client_send(&client, &request, fds, count, error);
    if (hello->sampling)
        hello->sampling->resumes = true;
    return result;
}

static enum client_result send_batch(Wire__Batch *batch, struct error *error)
{
    int fds[FRAME_FDS];
    size_t count = 0;
    for (size_t i = 0; batch->objects && i < batch->objects->n_path; i++) {
        fds[count] = object_open(batch->objects->path[i]);
        batch->objects->attached[i] = fds[count] >= 0;
        count += fds[count] >= 0;
    }
    Wire__Request request = WIRE__REQUEST__INIT;
    request.body_case = WIRE__REQUEST__BODY_BATCH;
    request.batch = batch;
    enum client_result result = client_send(&client, &request, fds, count, error);
    while (count > 0)
        object_close(fds[--count]);
    return result;
}

/* Leaves a connection on which the collector knows who we are. */
static enum client_result be_known(bool may_connect, int64_t deadline, struct error *error)
{
    enum client_result result = client_ready(&client, deadline, error);
    if (result == CLIENT_BROKEN && may_connect) {
        bool short_lived = clock_ms() - connected_at < backoff_ms + 5000;
        backoff_ms = short_lived && backoff_ms < LONGEST_BACKOFF_MS ? 2 * backoff_ms + 100 : 0;
        connected_at = clock_ms();
        int socket = endpoint_connect(&endpoint, error);
        if (socket < 0)
            return CLIENT_BROKEN;
        client_attach(&client, socket);
        hello_due = true;
        result = CLIENT_DONE;
    }
    return result == CLIENT_DONE && hello_due ? send_hello(error) : result;
}

static enum client_result send_rows(int64_t deadline, struct error *error)
{
    enum client_result result = CLIENT_DONE;
    while (rows_due && (result = client_ready(&client, deadline, error)) == CLIENT_DONE &&
           (result = send_batch(batcher_next(batcher, &rows_due), error)) == CLIENT_DONE)
        continue;
    return result;
}

int uplink_introduce(struct error *error)
{
    hello_due = true;
    return be_known(true, 0, error) == CLIENT_BROKEN ? -1 : 0;
}

void uplink_isolate(void)
{
    struct held_fd kept[] = {client.socket, tables.memfd, pool_memfd};
    held_fd_isolate(kept, LENGTH(kept));
}

void uplink_flush(bool rows, int64_t deadline)
{
    struct error ignored;
    rows_due |= rows;
    if (be_known(clock_ms() >= connected_at + backoff_ms, deadline, &ignored) == CLIENT_DONE)
        send_rows(deadline, &ignored);
}

static enum client_result try_request(Wire__Request *request, int64_t done_by, struct error *error)
{
    int64_t alive_by = clock_ms() + ALIVE_WAIT_MS;
    enum client_result result = be_known(true, alive_by, error);
    /* A pass that was cut short has skipped rows that changed since: finish it, then do another. */
    if (result == CLIENT_DONE && rows_due)
        result = send_rows(alive_by, error);
    rows_due = true;
    if (result == CLIENT_DONE)
        result = send_rows(alive_by, error);
    if (result == CLIENT_DONE)
        result = client_request(&client, request, alive_by, done_by, error);
    return result;
}

enum uplink_result uplink_request(Wire__Request *request, struct error *error)
{
    int64_t done_by = clock_ms() + DONE_WAIT_MS;
    enum client_result result = CLIENT_BROKEN;
    for (int try = 0; try < REQUEST_TRIES && result == CLIENT_BROKEN && clock_ms() < done_by; try++)
        result = try_request(request, done_by, error);

    if (result == CLIENT_DONE)
        return error->text[0] ? UPLINK_PROBLEM : UPLINK_DONE;
    if (result == CLIENT_LATE)
        error_set(error, "the collector in %s is slow or stopped; results may come later",
                  endpoint.runtime);
    else
        error_set(error, "results are missing from this node: %s", error->text);
    return UPLINK_FAILED;
}
