/* One client's socket on the event loop: frames and descriptors in, replies out. */
#pragma once

#include <stdbool.h>
#include <sys/types.h>
#include <uv.h>

#include "proto/frame.h"
#include "support/error.h"

struct channel;

struct channel_events {
    const ProtobufCMessageDescriptor *kind; /* of requests; each has a field `protocol` */
    size_t limit;                           /* of their bytes, up to FRAME_LIMIT */
    /* Returns -1 to refuse the client, with the error as the reason. */
    int (*request)(void *owner, const void *request, struct error *error);
    /* The last event. The channel then frees itself. */
    void (*closed)(void *owner);
};

/* Takes over the socket. NULL, with the socket closed, if the loop cannot watch it. */
struct channel *channel_create(uv_loop_t *loop, int socket, const struct channel_events *events,
                               void *owner);

/* Handles all that has arrived, without waiting for the loop to come round to it. */
void channel_drain(struct channel *channel);

/* During a request: the next descriptor that came with it, now the caller's; -1 if it was lost. */
int channel_take_fd(struct channel *channel);

/* False if the client has gone, or has stopped reading. */
bool channel_send(struct channel *channel, const Wire__Reply *reply);
bool channel_reply(struct channel *channel, Wire__Reply__Kind kind, const char *problem);

/* Tells the client why, and closes. */
void channel_refuse(struct channel *channel, const char *problem);

bool channel_has_refused(const struct channel *channel);
bool channel_has_lost_fds(const struct channel *channel);
int channel_socket(const struct channel *channel);
void channel_close(struct channel *channel);
