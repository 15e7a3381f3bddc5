#include "collectd/listener.h"

#include <errno.h>
#include <unistd.h>

#include "client-lib/socket.h"

#define RETRY_MS 100
#define ACCEPTS_PER_TURN                                                     \
    4096 /* a full backlog; a client that never stops must not hold the loop \
          */

static void on_incoming(uv_poll_t *poll, int status, int events)
{
    (void)status, (void)events;
    listener_accept(poll->data);
}

static void on_retry(uv_timer_t *timer)
{
    struct listener *listener = timer->data;
    uv_poll_start(&listener->incoming, UV_READABLE, on_incoming);
}

void listener_accept(struct listener *listener)
{
    for (int i = 0; i < ACCEPTS_PER_TURN; i++) {
        int socket = accept4(listener->socket, NULL, NULL, SOCK_NONBLOCK | SOCK_CLOEXEC);
        if (socket >= 0) {
            listener->adopt(listener->owner, socket);
            continue;
        }
        /* Out of descriptors, the socket stays readable: wait instead of spinning. */
        if (errno != EAGAIN && errno != EINTR && errno != ECONNABORTED) {
            uv_poll_stop(&listener->incoming);
            uv_timer_start(&listener->retry, on_retry, RETRY_MS, 0);
        }
        return;
    }
}

bool listener_start(struct listener *listener, uv_loop_t *loop, int socket,
                    void (*adopt)(void *owner, int socket), void *owner)
{
    *listener = (struct listener){.socket = socket, .adopt = adopt, .owner = owner};
    if (socket_claim(socket) < 0 || uv_poll_init(loop, &listener->incoming, socket) < 0)
        return false;
    uv_timer_init(loop, &listener->retry);
    listener->incoming.data = listener->retry.data = listener;
    uv_poll_start(&listener->incoming, UV_READABLE, on_incoming);
    return true;
}

void listener_close(struct listener *listener)
{
    uv_close((uv_handle_t *)&listener->incoming, NULL);
    uv_close((uv_handle_t *)&listener->retry, NULL);
    close(listener->socket);
}
