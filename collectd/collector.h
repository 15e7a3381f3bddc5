/* One user's runs on this node, and the clients that feed or ask about them. */
#pragma once

#include <stdbool.h>
#include <uv.h>

struct collector;

/* `on_change` is called whenever collector_is_idle may have a new answer. */
struct collector *collector_create(uv_loop_t *loop, const char *runtime,
                                   void (*on_change)(void *owner), void *owner);

/* Only when it is idle, and the loop has ended. */
void collector_destroy(struct collector *collector);

/* Takes over a connected socket. One of another user is closed. */
void collector_adopt(struct collector *collector, int socket);

/* No client and no run. */
bool collector_is_idle(const struct collector *collector);

/* Sends the site service the headline figures of the runs. */
void collector_send_figures(const struct collector *collector, const char *service_socket);

/* Publishes all runs as they are now. */
void collector_publish(struct collector *collector);

/* The same, and then lets go of all clients and runs. */
void collector_abandon(struct collector *collector);
