/* Gets the arena to a collector: connects, starts one if there is none, and after any break sends
 * everything again. One thread at a time may use it; process.c sees to that. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "proto/perfd.pb-c.h"
#include "support/error.h"

/* The arena must exist. `hello` stays the caller's, and is sent on each new connection. */
int uplink_init(Wire__Hello *hello, struct error *error);

/* Sends the hello as it is now, connecting first if need be. It does not wait for the collector. */
int uplink_introduce(struct error *error);

/* For the flusher, before its first flush: see held_fd_isolate. */
void uplink_isolate(void);

/* Sends what changed, or with `rows` false only mends a broken connection. What the socket does
 * not take by the deadline goes out next time. Failures are left for uplink_request to report. */
void uplink_flush(bool rows, int64_t deadline);

enum uplink_result {
    UPLINK_DONE,
    UPLINK_PROBLEM, /* the collector has a line for the user, in the error */
    UPLINK_FAILED,
};

/* Sends all that changed and then the request, and waits a limited time for its end. */
enum uplink_result uplink_request(Wire__Request *request, struct error *error);

/* After fork. */
void uplink_forget(void);
