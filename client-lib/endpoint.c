#include "client-lib/endpoint.h"

#include <inttypes.h>
#include <poll.h>
#include <stdio.h>
#include <sys/file.h>
#include <sys/socket.h>
#include <sys/un.h>

#include "client-lib/launch.h"
#include "client-lib/places.h"
#include "client-lib/spawn.h"
#include "proto/clock.h"
#include "support/cleanup.h"
#include "support/hash.h"
#include "support/text.h"

#define LOCK_WAIT_MS 1000
#define BACKLOG 4096

void endpoint_init(struct endpoint *endpoint, const char *runtime, const char *daemon)
{
    const char *libraries = text_from_environment("LD_LIBRARY_PATH");
    snprintf(endpoint->runtime, sizeof endpoint->runtime, "%s", runtime);
    snprintf(endpoint->daemon, sizeof endpoint->daemon, "%s", daemon);
    snprintf(endpoint->library_path, sizeof endpoint->library_path, "LD_LIBRARY_PATH=%s",
             libraries ? libraries : "");
    /* Each installation has its own collector, so an old one never serves a newer agent. */
    snprintf(endpoint->name, sizeof endpoint->name, "%016" PRIx64 ENDPOINT_SUFFIX,
             hash_text(launch_scope(), daemon));
}

/* An address holds 107 bytes, so the directory goes by its descriptor. */
static struct sockaddr_un address_at(int directory, const char *name)
{
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    snprintf(address.sun_path, sizeof address.sun_path, "/proc/thread-self/fd/%d/%.64s", directory,
             name);
    return address;
}

static int new_socket(void)
{
    return socket(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
}

int endpoint_connect_at(int directory, const char *name)
{
    struct sockaddr_un address = address_at(directory, name);
    AUTO_CLOSE int fd = new_socket();
    if (fd < 0 || connect(fd, (struct sockaddr *)&address, sizeof address) < 0)
        return -1;
    return take_fd(&fd);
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

/* We listen on the collector's behalf, so that nobody has to wait for it to start. */
static int listen_at(const struct endpoint *endpoint, int directory, struct error *error)
{
    struct sockaddr_un address = address_at(directory, endpoint->name);
    unlinkat(directory, endpoint->name, 0);
    AUTO_CLOSE int fd = new_socket();
    if (fd < 0 || bind(fd, (struct sockaddr *)&address, sizeof address) < 0 ||
        listen(fd, BACKLOG) < 0)
        return error_errno(error, "cannot make a socket in the runtime directory %s",
                           endpoint->runtime);
    return take_fd(&fd);
}

static int start_collector(const struct endpoint *endpoint, int listener, struct error *error)
{
    char socket_path[sizeof endpoint->runtime + sizeof endpoint->name];
    snprintf(socket_path, sizeof socket_path, "%s/%s", endpoint->runtime, endpoint->name);
    char *const argv[] = {(char *)endpoint->daemon, "--collect", socket_path, NULL};
    char *const environment[] = {(char *)endpoint->library_path, NULL};
    return spawn_daemon(argv, environment, listener, error);
}

int endpoint_connect(const struct endpoint *endpoint, struct error *error)
{
    AUTO_CLOSE int directory = places_open_runtime(endpoint->runtime, true, error);
    if (directory < 0)
        return -1;

    /* Past the wait, the holder is stopped or the file system has no locks: go on without. */
    endpoint_lock(directory, LOCK_WAIT_MS);
    AUTO_CLOSE int listener = -1;
    AUTO_CLOSE int fd = endpoint_connect_at(directory, endpoint->name);
    bool absent = fd < 0 && (errno == ENOENT || errno == ECONNREFUSED);
    if (absent && (listener = listen_at(endpoint, directory, error)) >= 0)
        fd = endpoint_connect_at(directory, endpoint->name);
    endpoint_unlock(directory);

    if (absent && listener < 0)
        return -1;
    if (fd < 0)
        return error_errno(error, "cannot reach the collector in %s", endpoint->runtime);
    if (absent && start_collector(endpoint, listener, error) < 0) {
        unlinkat(directory, endpoint->name, 0);
        return -1;
    }
    return take_fd(&fd);
}
