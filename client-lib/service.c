#include "client-lib/service.h"

#include <poll.h>

#include "client-lib/socket.h"
#include "proto/clock.h"
#include "support/cleanup.h"

#define ALIVE_WAIT_MS 3000 /* systemd may have to start the service first */
#define RESTART_WAIT_MS 300
#define RETRY_MS 10
#define TRIES 3

/* Takes over the socket. CLIENT_BROKEN is for a failure that another try may mend. */
static enum client_result call(struct client *client, int socket, Wire__ServiceRequest *request,
                               int fd, int64_t alive_by, int64_t done_by, struct error *error)
{
    request->protocol = PROTOCOL_VERSION;
    client_attach(client, socket);
    enum client_result result = client_call(client, &request->base, fd, alive_by, done_by, error);
    client_close(client);
    if (result == CLIENT_LATE)
        error_set(error, client->reply ? "its hooks take too long" : "it does not answer");
    bool refused = client->reply && client->reply->kind == WIRE__REPLY__KIND__REFUSED;
    errno = 0;
    return refused ? CLIENT_LATE : result;
}

static int connect_to_service(const char *path, int64_t deadline, struct error *error)
{
    struct ucred peer;
    AUTO_CLOSE int fd = socket_connect(path);
    while (fd < 0 && (errno == ECONNREFUSED || errno == EAGAIN) && clock_ms() < deadline) {
        poll(NULL, 0, RETRY_MS);
        fd = socket_connect(path);
    }
    if (fd < 0 && (errno == ENOENT || errno == ECONNREFUSED))
        return error_set(error, "it is not running");
    if (fd < 0 || socket_peer(fd, &peer) < 0)
        error_errno(error, "cannot connect");
    else if (peer.uid != 0 && peer.uid != geteuid())
        error_set(error, "it is run by user %u, not by root", peer.uid);
    else
        return take_fd(&fd);
    errno = 0;
    return -1;
}

const Wire__Reply *service_ask_through(struct client *client, service_connector *connector,
                                       const void *place, Wire__ServiceRequest *request,
                                       int64_t wait_ms, struct error *error)
{
    enum client_result result = CLIENT_BROKEN;
    for (int try = 0; try < TRIES && result == CLIENT_BROKEN; try++) {
        int socket = connector(place, error);
        if (socket < 0)
            break;
        int64_t alive_by = clock_ms() + ALIVE_WAIT_MS;
        result = call(client, socket, request, -1, alive_by, alive_by + wait_ms, error);
    }
    return result == CLIENT_DONE ? client->reply : NULL;
}

static int connect_patiently(const void *path, struct error *error)
{
    return connect_to_service(path, clock_ms() + RESTART_WAIT_MS, error);
}

const Wire__Reply *service_ask(struct client *client, const char *socket_path,
                               Wire__ServiceRequest *request, int64_t wait_ms, struct error *error)
{
    const Wire__Reply *reply =
        service_ask_through(client, connect_patiently, socket_path, request, wait_ms, error);
    if (!reply)
        error_set(error, "the site service at %s: %s", socket_path, error->text);
    return reply;
}

int service_start_collector(const char *socket_path, const char *collector_path, int listener,
                            struct error *error)
{
    CLIENT(client, CLIENT_SMALL, CLIENT_SMALL);
    Wire__StartCollector start = WIRE__START_COLLECTOR__INIT;
    start.socket_path = (char *)collector_path;
    Wire__ServiceRequest request = WIRE__SERVICE_REQUEST__INIT;
    request.body_case = WIRE__SERVICE_REQUEST__BODY_START_COLLECTOR;
    request.start_collector = &start;

    int socket = connect_to_service(socket_path, 0, error);
    int64_t deadline = clock_ms() + ALIVE_WAIT_MS;
    if (socket < 0)
        return -1;
    return call(&client, socket, &request, listener, deadline, deadline, error) == CLIENT_DONE ? 0
                                                                                               : -1;
}
