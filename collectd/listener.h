/* A listening socket on the event loop. */
#pragma once

#include <stdbool.h>
#include <uv.h>

struct listener {
    uv_poll_t incoming;
    uv_timer_t retry;
    int socket;
    void (*adopt)(void *owner, int socket);
    void *owner;
};

/* Takes over `socket`, and gives each connection to `adopt`. False if it is not one to listen on.
 */
bool listener_start(struct listener *listener, uv_loop_t *loop, int socket,
                    void (*adopt)(void *owner, int socket), void *owner);

/* Takes those that wait, without waiting for the loop to come round to it. */
void listener_accept(struct listener *listener);

/* The structure must last until the loop's next turn. */
void listener_close(struct listener *listener);
