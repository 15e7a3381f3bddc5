#include "client-lib/endpoint.h"

#include <inttypes.h>
#include <poll.h>
#include <stdio.h>
#include <sys/file.h>

#include "build_config.h"
#include "client-lib/launch.h"
#include "client-lib/places.h"
#include "client-lib/service.h"
#include "client-lib/socket.h"
#include "client-lib/spawn.h"
#include "proto/clock.h"
#include "support/cleanup.h"
#include "support/hash.h"
#include "support/text.h"

#define LOCK_WAIT_MS 1000

static void place(struct endpoint *endpoint, const char *runtime, const char *daemon,
                  uint64_t scope, const char *suffix)
{
    snprintf(endpoint->runtime, sizeof endpoint->runtime, "%s", runtime);
    snprintf(endpoint->daemon, sizeof endpoint->daemon, "%s", daemon);
    snprintf(endpoint->name, sizeof endpoint->name, "%016" PRIx64 "%s", scope, suffix);
}

void endpoint_init(struct endpoint *endpoint, const char *runtime, const char *daemon,
                   const char *service)
{
    const char *libraries = text_from_environment("LD_LIBRARY_PATH");
    snprintf(endpoint->library_path, sizeof endpoint->library_path, "LD_LIBRARY_PATH=%s",
             libraries ? libraries : "");
    snprintf(endpoint->service, sizeof endpoint->service, "%s", service);
    /* Each installation has its own collector, so an old one never serves a newer agent. */
    uint64_t scope = service[0] ? launch_job_scope() : launch_step_scope();
    place(endpoint, runtime, daemon, hash_text(hash_text(scope, daemon), PERFD_VERSION),
          ENDPOINT_SUFFIX);
}

void endpoint_init_keeper(struct endpoint *endpoint, const char *runtime, const char *daemon)
{
    endpoint->is_keeper = true;
    place(endpoint, runtime, daemon, hash_text(launch_node_id(), getenv("PERFD_CONFIG")),
          ".keeper");
}

bool endpoint_lock(int directory, int wait_ms)
{
    int64_t deadline = clock_ms() + wait_ms;
    while (flock(directory, LOCK_EX | LOCK_NB) < 0) {
        if (errno != EWOULDBLOCK || clock_ms() >= deadline)
            return false;
        poll(NULL, 0, 1);
    }
    return true;
}

void endpoint_unlock(int directory)
{
    KEEP_ERRNO;
    flock(directory, LOCK_UN);
}

/* We listen on the daemon's behalf, so that nobody has to wait for it to start. */
static int listen_at(const struct endpoint *endpoint, int directory, struct error *error)
{
    unlinkat(directory, endpoint->name, 0);
    int fd = socket_listen_at(directory, endpoint->name);
    if (fd < 0)
        error_errno(error, "cannot make a socket in the runtime directory %s", endpoint->runtime);
    return fd;
}

/* If the service cannot start a collector, one inside the job is still better than none. */
static int start_daemon(const struct endpoint *endpoint, int listener, struct error *error)
{
    char socket_path[sizeof endpoint->runtime + sizeof endpoint->name];
    snprintf(socket_path, sizeof socket_path, "%s/%s", endpoint->runtime, endpoint->name);
    if (endpoint->service[0] &&
        service_start_collector(endpoint->service, socket_path, listener, error) == 0)
        return 0;
    char *const argv[] = {(char *)endpoint->daemon, endpoint->is_keeper ? "--keep" : "--collect",
                          socket_path, NULL};
    char *const bare[] = {(char *)endpoint->library_path, NULL};
    return spawn_daemon(argv, endpoint->is_keeper ? environ : bare, listener, error);
}

int endpoint_connect(const struct endpoint *endpoint, struct error *error)
{
    AUTO_CLOSE int directory = places_open_runtime(endpoint->runtime, true, error);
    if (directory < 0)
        return -1;

    /* Past the wait, the holder is stopped or the file system has no locks: go on without. */
    endpoint_lock(directory, LOCK_WAIT_MS);
    AUTO_CLOSE int listener = -1;
    AUTO_CLOSE int fd = socket_connect_at(directory, endpoint->name);
    bool absent = fd < 0 && (errno == ENOENT || errno == ECONNREFUSED);
    if (absent && (listener = listen_at(endpoint, directory, error)) >= 0)
        fd = socket_connect_at(directory, endpoint->name);
    endpoint_unlock(directory);

    if (absent && listener < 0)
        return -1;
    if (fd < 0)
        return error_errno(error, "cannot reach the daemon in %s", endpoint->runtime);
    if (absent && start_daemon(endpoint, listener, error) < 0) {
        unlinkat(directory, endpoint->name, 0);
        return -1;
    }
    return take_fd(&fd);
}

static int connect_to_keeper(const void *keeper, struct error *error)
{
    return endpoint_connect(keeper, error);
}

const Wire__Reply *endpoint_ask_keeper(struct client *client, const struct endpoint *keeper,
                                       Wire__ServiceRequest *request, int64_t wait_ms,
                                       struct error *error)
{
    const Wire__Reply *reply =
        service_ask_through(client, connect_to_keeper, keeper, request, wait_ms, error);
    if (!reply)
        error_set(error, "the daemon that runs the hooks: %s", error->text);
    return reply;
}
