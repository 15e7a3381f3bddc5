#include "collectd/service/collectors.h"

#include <fcntl.h>
#include <math.h>
#include <sys/resource.h>
#include <sys/stat.h>

#include "build_config.h"
#include "client-lib/places.h"
#include "client-lib/spawn.h"
#include "collectd/daemon.h"
#include "collectd/service/child.h"
#include "support/alloc.h"
#include "support/cleanup.h"
#include "support/files.h"
#include "support/text.h"

int collectors_init(struct collectors *collectors, const char *state_dir,
                    const char *service_socket, struct error *error)
{
    struct stat status;
    collectors->service_socket = service_socket;
    if (path_beside(collectors->program, "/proc/self/exe", PERFD_BINDIR_FROM_SERVICE "/perfd",
                    error) < 0 ||
        path_format(collectors->homes, error, "%s/" PLACES_SITE_USERS, state_dir) < 0)
        return -1;
    mkdir(collectors->homes, 0700);
    collectors->homes_fd = open(collectors->homes, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
    if (collectors->homes_fd < 0 || fstat(collectors->homes_fd, &status) < 0)
        return error_errno(error, "cannot open %s", collectors->homes);
    if (status.st_uid != geteuid() || status.st_mode & 022)
        return error_set(error, "others can write to %s; remove it", collectors->homes);
    fchmod(collectors->homes_fd, 0711);
    return 0;
}

int collectors_make_runtime(const struct collectors *collectors, const struct rights *rights,
                            char runtime[PATH_MAX], struct error *error)
{
    if (places_runtime(runtime, collectors->homes, rights->uid, error) < 0)
        return -1;
    const char *name = text_basename(runtime);
    if ((mkdirat(collectors->homes_fd, name, 0700) < 0 && errno != EEXIST) ||
        fchownat(collectors->homes_fd, name, rights->uid, rights->gid, AT_SYMLINK_NOFOLLOW) < 0)
        return error_errno(error, "cannot make %s", runtime);
    return 0;
}

/* The limit is on what the collector allocates. The ranks' arenas, which it maps, are theirs. */
static int drop_rights(const char *program, const struct collector_order *order,
                       struct error *error)
{
    rlim_t bytes = isinf(order->memory_bytes) ? RLIM_INFINITY : (rlim_t)order->memory_bytes;
    setrlimit(RLIMIT_DATA, &(struct rlimit){bytes, bytes});
    if (rights_take(order->rights, error) < 0)
        return -1;
    if (access(program, X_OK) < 0)
        return error_errno(error, "cannot run %s", program);
    if (access(order->socket_path, F_OK) < 0)
        return error_errno(error, "%s cannot be seen from outside the job", order->socket_path);
    return 0;
}

static _Noreturn void become_collector(const struct collectors *collectors,
                                       const struct collector_order *order)
{
    /* The user can stop us, and a path of theirs can hang: hold nothing of the service's by then.
     */
    for (int fd = 0; fd < SPAWN_FD; fd++)
        child_mute(fd);
    dup2(order->listener, SPAWN_FD);
    fcntl(SPAWN_FD, F_SETFD, 0);
    daemon_close_above(SPAWN_FD, channel_socket(order->client));

    struct error error;
    if (drop_rights(collectors->program, order, &error) < 0) {
        channel_reply(order->client, WIRE__REPLY__KIND__REFUSED, error.text);
        _exit(EXIT_FAILURE);
    }
    /* A client that has given up starts its own, and two must not share a socket. */
    if (!channel_reply(order->client, WIRE__REPLY__KIND__DONE, ""))
        _exit(EXIT_FAILURE);

    const char *libraries = text_from_environment("LD_LIBRARY_PATH");
    environ = (char *[]){libraries ? must_format("LD_LIBRARY_PATH=%s", libraries) : NULL, NULL};
    child_exec((char *[]){(char *)collectors->program, "--collect", (char *)order->socket_path,
                          (char *)collectors->service_socket, NULL},
               SPAWN_FD);
    _exit(EXIT_FAILURE);
}

pid_t collectors_start(const struct collectors *collectors, const struct collector_order *order,
                       struct error *error)
{
    pid_t pid = child_fork();
    if (pid == 0)
        become_collector(collectors, order);
    return pid < 0 ? error_errno(error, "cannot start a collector") : pid;
}
