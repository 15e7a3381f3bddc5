/* One connection to a collector. It never calls malloc, raises a signal or waits past a deadline.
 * Deadlines are in clock_ms() time. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "client-lib/held_fd.h"
#include "proto/frame.h"
#include "support/error.h"

/* All zeros is a client with no connection. It is large but mostly untouched: make it static. */
struct client {
    struct held_fd socket;
    size_t sent, length; /* of the frame in `out` */
    size_t received;     /* bytes in `in` */
    uint8_t in[2048];
    uint8_t out[FRAME_HEADER + FRAME_LIMIT];
};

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
