/* One connection to a daemon. It never calls malloc, raises a signal or waits past a deadline.
 * Deadlines are in clock_ms() time. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "client-lib/held_fd.h"
#include "proto/frame.h"
#include "support/error.h"

struct client {
    struct held_fd socket;
    size_t sent, length;      /* of the frame in `out` */
    size_t received;          /* bytes in `in` */
    const Wire__Reply *reply; /* the latest, in `unpacked` */
    size_t unpacked_size;
    size_t out_room, in_room; /* `unpacked` has twice as much as `in` */
    uint8_t *out, *in;
    char *unpacked;
};

#define CLIENT_SMALL 8192 /* bytes: enough for any message but a batch or a status */

/* Defines a client with no connection, and room for requests and replies of so many bytes. */
#define CLIENT(name, request_limit, reply_limit)                    \
    static uint8_t name##_out[FRAME_HEADER + (request_limit)];      \
    static uint8_t name##_in[FRAME_HEADER + (reply_limit)];         \
    static _Alignas(16) char name##_unpacked[2 * sizeof name##_in]; \
    static struct client name = {.out_room = sizeof name##_out,     \
                                 .in_room = sizeof name##_in,       \
                                 .out = name##_out,                 \
                                 .in = name##_in,                   \
                                 .unpacked = name##_unpacked}

enum client_result {
    CLIENT_DONE,
    CLIENT_LATE,   /* the deadline passed; the connection is as good as before */
    CLIENT_BROKEN, /* the connection is closed, and the error says why */
};

/* Takes over a connected socket. */
void client_attach(struct client *client, int socket);
void client_close(struct client *client);

/* Waits until the last frame is out and the socket has room for the start of another. */
enum client_result client_ready(struct client *client, int64_t deadline, struct error *error);

/* After client_ready: starts a frame, whose rest goes out in later calls. The descriptors have
 * gone when it returns. */
enum client_result client_send(struct client *client, Wire__Request *request, const int *fds,
                               size_t fd_count, struct error *error);

/* Sends a request and waits for its end. A collector that shows no sign of life by `alive_by` is
 * given up on; one that does has until `done_by`. On CLIENT_DONE the error holds the problem that
 * the collector wants the user to know, or is empty. */
enum client_result client_request(struct client *client, Wire__Request *request, int64_t alive_by,
                                  int64_t done_by, struct error *error);

/* The same for any message, with a descriptor unless `fd` is -1. On CLIENT_DONE, and after a
 * refusal, the client's `reply` is the last one; otherwise it may be NULL. */
enum client_result client_call(struct client *client, const ProtobufCMessage *message, int fd,
                               int64_t alive_by, int64_t done_by, struct error *error);

/* The second half of that, for a request that has gone out whole. */
enum client_result client_await(struct client *client, int64_t alive_by, int64_t done_by,
                                struct error *error);
