/* perfd --service */
#include <fcntl.h>
#include <signal.h>
#include <string.h>
#include <sys/stat.h>

#include "client-lib/launch.h"
#include "client-lib/places.h"
#include "client-lib/site.h"
#include "client-lib/socket.h"
#include "collectd/service/log.h"
#include "collectd/service/manager.h"
#include "collectd/service/modes.h"
#include "collectd/service/service.h"
#include "collectd/service/state_file.h"
#include "support/cleanup.h"
#include "support/files.h"
#include "support/proc.h"
#include "support/text.h"

struct site {
    struct service service;
    const char *config_file;
    char *socket_path, *state_dir; /* as at the start */
    bool made_socket;
    uv_signal_t reload, terminate, interrupt;
};

/* Users must be able to pass through what we make. */
static int make_public_directories(const char *path, struct error *error)
{
    struct stat status;
    if (stat(path, &status) == 0)
        return 0;
    AUTO_FREE char *parent = must_format("%.*s", (int)(text_basename(path) - path) - 1, path);
    if (parent[0] && make_public_directories(parent, error) < 0)
        return -1;
    if (mkdir(path, 0700) == 0 ? chmod(path, 0755) < 0 : errno != EEXIST)
        return error_errno(error, "cannot create %s", path);
    return 0;
}

/* Its files hold commands for root. From here on they are found from the working directory, which
 * nobody can replace. */
static int enter_state_directory(const char *state_dir, struct error *error)
{
    AUTO_FREE char *own = must_format("%s/service", state_dir);
    if (make_public_directories(state_dir, error) < 0)
        return -1;
    AUTO_CLOSE int directory = places_open_runtime(own, true, error);
    if (directory < 0 || fchdir(directory) < 0)
        return error_set(error, "%s must be a directory for the service alone (mode 700)", own);
    pid_t other;
    if (state_file_lock("service.lock", &other, error) < 0)
        return other ? error_set(error, "a service for %s runs already, as %d", state_dir, other)
                     : -1;
    return standby_relieve(error);
}

/* A child that a killed service has just forked holds the socket for a moment longer. */
static bool is_served(const char *path)
{
    struct ucred owner;
    AUTO_CLOSE int other = socket_connect(path);
    return other >= 0 && (socket_peer(other, &owner) < 0 || !owner.pid || proc_alive(owner.pid));
}

/* The new socket replaces the old by a rename, so that clients never find none. */
static int make_socket(const char *path, struct error *error)
{
    struct stat status;
    const char *name = text_basename(path);
    AUTO_FREE char *parent = must_format("%.*s", (int)(name - path), path);
    AUTO_FREE char *fresh = must_format(".perfd-%d", getpid());
    if (is_served(path))
        return error_set(error, "another service listens on %s", path);
    if (lstat(path, &status) == 0 && !S_ISSOCK(status.st_mode))
        return error_set(error, "%s is there, and is not a socket", path);
    if (make_public_directories(parent, error) < 0)
        return -1;

    AUTO_CLOSE int directory = open(parent, O_PATH | O_DIRECTORY | O_CLOEXEC);
    mode_t mask = umask(geteuid() == 0 ? 0111 : 0177);
    AUTO_CLOSE int fd = directory < 0 ? -1 : socket_listen_at(directory, fresh);
    umask(mask);
    if (fd >= 0 && renameat(directory, fresh, directory, name) == 0)
        return take_fd(&fd);
    error_errno(error, "cannot listen on %s", path);
    unlinkat(directory, fresh, 0);
    return -1;
}

static void note_unchanged(const char *key, const char *setting, const char *in_use)
{
    AUTO_FREE char *path = site_expand(setting);
    if (strcmp(path, in_use) != 0)
        log_line(LOG_WARNING, "%s stays %s until the service is restarted", key, in_use);
}

static void on_reload(uv_signal_t *signal, int number)
{
    (void)number;
    struct site *site = signal->data;
    struct health *health = &site->service.health;
    struct error error;
    CLEANUP(config_clear) struct config config;
    manager_tell("RELOADING=1");
    health->last_reload_failed = config_load(&config, site->config_file, &error) < 0;
    if (health->last_reload_failed) {
        health->failed_reloads++;
        metrics_changed(&site->service.metrics);
        log_line(LOG_ERR, "%s; the old configuration stays", error.text);
    } else {
        health->reloads++;
        note_unchanged("socket", config.socket, site->socket_path);
        note_unchanged("state_dir", config.state_dir, site->state_dir);
        warn_of_oddities(&config, site->config_file);
        service_configure(&site->service, &config);
        log_line(LOG_INFO, "reloaded %s", site->config_file);
    }
    manager_tell("READY=1");
}

static void on_stop(uv_signal_t *signal, int number)
{
    (void)number;
    uv_stop(signal->loop);
}

static void watch_signal(struct site *site, uv_signal_t *handle, int number, uv_signal_cb act)
{
    uv_signal_init(site->service.loop, handle);
    handle->data = site;
    uv_signal_start(handle, act, number);
}

static int open_site(struct site *site, struct config *config, struct error *error)
{
    struct service *service = &site->service;
    int socket = manager_take_socket();
    site->made_socket = socket < 0;
    umask(077);
    if (enter_state_directory(site->state_dir, error) < 0)
        return -1;
    service_start(service);
    service_configure(service, config);
    watch_signal(site, &site->reload, SIGHUP, on_reload);
    watch_signal(site, &site->terminate, SIGTERM, on_stop);
    watch_signal(site, &site->interrupt, SIGINT, on_stop);
    /* We may have relieved a standby, and may yet fail. */
    standby_keep(&service->standby, !monitors_are_at_rest(service->monitors), service->loop,
                 service_changed, service);

    if (collectors_init(&service->collectors, site->state_dir, site->socket_path, error) < 0 ||
        (socket < 0 && (socket = make_socket(site->socket_path, error)) < 0))
        return -1;
    return service_listen(service, socket, error);
}

int run_site_service(struct config *config, const char *config_file)
{
    static struct site site;
    char node[PROTOCOL_NAME_LIMIT + 1];
    launch_node(node);
    setenv("PERFD_NODE", node, 1); /* for the hooks */
    site.config_file = config_file;
    site.socket_path = site_expand(config->socket);
    site.state_dir = site_expand(config->state_dir);
    warn_of_oddities(config, config_file);

    struct error error;
    if (open_site(&site, config, &error) < 0) {
        log_line(LOG_ERR, "%s", error.text);
        return EXIT_FAILURE;
    }
    log_line(LOG_INFO, "serving %s", site.socket_path);
    manager_start(site.service.loop);
    uv_run(site.service.loop, UV_RUN_DEFAULT);

    /* A socket that is left behind tells perfd-wrap not to run the hooks itself. */
    manager_tell("STOPPING=1");
    if (!monitors_are_at_rest(site.service.monitors))
        log_line(LOG_NOTICE, "stopping; a standby resumes the monitors when their jobs end");
    else if (site.made_socket)
        unlink(site.socket_path);
    textfile_finish(&site.service.metrics.file);
    return EXIT_SUCCESS;
}
