/* What root does for a user's collectors. It opens no path that the user chose. */
#pragma once

#include <limits.h>

#include "collectd/channel.h"
#include "support/rights.h"

struct collectors {
    char program[PATH_MAX];
    char homes[PATH_MAX]; /* the users' runtime directories are beneath it */
    int homes_fd;
    const char *service_socket; /* where they send their figures */
};

int collectors_init(struct collectors *collectors, const char *state_dir,
                    const char *service_socket, struct error *error);

/* Makes the user's runtime directory. Unlike one in /tmp, nobody else can take its name, and a
 * job with a /tmp of its own sees the same one as its collector. */
int collectors_make_runtime(const struct collectors *collectors, const struct rights *rights,
                            char runtime[PATH_MAX], struct error *error);

struct collector_order {
    const struct rights *rights;
    double memory_bytes;
    const char *socket_path;
    int listener;
    struct channel *client;
};

/* Returns the pid. The child itself tells the client how it went: once it runs as the user, the
 * user can stop it, so the service must not wait for it. */
pid_t collectors_start(const struct collectors *collectors, const struct collector_order *order,
                       struct error *error);
