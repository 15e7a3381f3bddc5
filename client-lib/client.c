#include "client-lib/client.h"

#include <errno.h>
#include <poll.h>
#include <string.h>
#include <sys/param.h>
#include <sys/socket.h>

#include "proto/clock.h"

void client_attach(struct client *client, int socket)
{
    client_close(client);
    client->reply = NULL;
    held_fd_take(&client->socket, socket);
}

void client_close(struct client *client)
{
    held_fd_close(&client->socket);
    client->sent = client->length = client->received = 0;
}

static void *take_space(void *data, size_t size)
{
    struct client *client = data;
    if (client->unpacked_size + size > 2 * client->in_room)
        return NULL;
    void *taken = client->unpacked + client->unpacked_size;
    client->unpacked_size += roundup(size, 16);
    return taken;
}

static void keep_space(void *data, void *taken)
{
    (void)data, (void)taken;
}

/* Takes the next whole reply out of what has arrived, with its problem as the error. */
static Wire__Reply__Kind take_reply(struct client *client, struct error *error)
{
    ssize_t length = frame_length(client->in, client->received);
    if (length <= 0 || (size_t)length > client->received)
        return WIRE__REPLY__KIND__UNKNOWN;

    client->unpacked_size = 0;
    ProtobufCAllocator allocator = {take_space, keep_space, client};
    const Wire__Reply *reply = client->reply =
        wire__reply__unpack(&allocator, (size_t)length - FRAME_HEADER, client->in + FRAME_HEADER);
    client->received -= (size_t)length;
    memmove(client->in, client->in + length, client->received);
    error_set(error, "%s", reply ? reply->problem : "");
    /* Whatever a later collector may say is at least a sign of life. */
    return reply && reply->kind ? reply->kind : WIRE__REPLY__KIND__WORKING;
}

static ssize_t receive(struct client *client, int fd)
{
    ssize_t length =
        recv(fd, client->in + client->received, client->in_room - client->received, MSG_DONTWAIT);
    if (length > 0)
        client->received += (size_t)length;
    return length;
}

/* A collector that refuses us says why before it hangs up. */
static enum client_result broken(struct client *client, struct error *error)
{
    int fd = held_fd_get(&client->socket);
    if (fd >= 0)
        receive(client, fd);
    Wire__Reply__Kind kind;
    do
        kind = take_reply(client, error);
    while (kind != WIRE__REPLY__KIND__UNKNOWN && kind != WIRE__REPLY__KIND__REFUSED);
    if (kind != WIRE__REPLY__KIND__REFUSED)
        error_set(error, "the daemon has gone");
    client_close(client);
    return CLIENT_BROKEN;
}

/* The events that came by the deadline; POLLNVAL if the socket is no longer ours. */
static int wait_for(struct client *client, short events, int64_t deadline)
{
    struct pollfd watch = {.events = events};
    int ready;
    do {
        watch.fd = held_fd_get(&client->socket);
        if (watch.fd < 0)
            return POLLNVAL;
        ready = poll(&watch, 1, (int)MAX(0, deadline - clock_ms()));
    } while (ready < 0 && errno == EINTR);
    return held_fd_get(&client->socket) < 0 ? POLLNVAL : ready > 0 ? watch.revents : 0;
}

static bool send_some(struct client *client, const int *fds, size_t fd_count)
{
    ssize_t sent = frame_send(held_fd_get(&client->socket), client->out + client->sent,
                              client->length - client->sent, fds, fd_count);
    if (sent > 0)
        client->sent += (size_t)sent;
    return sent > 0 || (errno == EAGAIN && fd_count == 0);
}

enum client_result client_ready(struct client *client, int64_t deadline, struct error *error)
{
    for (;;) {
        int events = wait_for(client, POLLOUT, deadline);
        if (events == 0)
            return CLIENT_LATE;
        if (events != POLLOUT)
            return broken(client, error);
        if (client->sent == client->length)
            return CLIENT_DONE;
        if (!send_some(client, NULL, 0))
            return broken(client, error);
    }
}

static enum client_result start_frame(struct client *client, const ProtobufCMessage *message,
                                      const int *fds, size_t fd_count, struct error *error)
{
    client->sent = 0;
    client->length = frame_pack(message, client->out, client->out_room);
    if (client->length == 0) {
        client_close(client);
        error_set(error, "a message is longer than the limit of %zu bytes",
                  client->out_room - FRAME_HEADER);
        return CLIENT_BROKEN;
    }
    return send_some(client, fds, fd_count) ? CLIENT_DONE : broken(client, error);
}

enum client_result client_send(struct client *client, Wire__Request *request, const int *fds,
                               size_t fd_count, struct error *error)
{
    request->protocol = PROTOCOL_VERSION;
    return start_frame(client, &request->base, fds, fd_count, error);
}

enum client_result client_request(struct client *client, Wire__Request *request, int64_t alive_by,
                                  int64_t done_by, struct error *error)
{
    request->protocol = PROTOCOL_VERSION;
    return client_call(client, &request->base, -1, alive_by, done_by, error);
}

enum client_result client_call(struct client *client, const ProtobufCMessage *message, int fd,
                               int64_t alive_by, int64_t done_by, struct error *error)
{
    enum client_result result;
    if ((result = client_ready(client, alive_by, error)) != CLIENT_DONE ||
        (result = start_frame(client, message, &fd, fd >= 0, error)) != CLIENT_DONE)
        return result;
    if (client->sent < client->length &&
        (result = client_ready(client, alive_by, error)) != CLIENT_DONE)
        return result;
    return client_await(client, alive_by, done_by, error);
}

enum client_result client_await(struct client *client, int64_t alive_by, int64_t done_by,
                                struct error *error)
{
    for (int64_t deadline = alive_by;;) {
        Wire__Reply__Kind kind = take_reply(client, error);
        if (kind == WIRE__REPLY__KIND__DONE)
            return CLIENT_DONE;
        if (kind == WIRE__REPLY__KIND__REFUSED) {
            client_close(client);
            return CLIENT_BROKEN;
        }
        if (kind != WIRE__REPLY__KIND__UNKNOWN) {
            deadline = done_by;
            continue;
        }
        int events = wait_for(client, POLLIN, deadline);
        if (events == 0)
            return CLIENT_LATE;
        if (events & POLLNVAL || receive(client, client->socket.fd) <= 0)
            return broken(client, error);
    }
}
