/* perfd --gc and --push: have perfq work on each user's store, with that user's rights. */
#include <fcntl.h>
#include <math.h>
#include <pwd.h>
#include <signal.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>

#include "build_config.h"
#include "client-lib/launch.h"
#include "collectd/service/child.h"
#include "collectd/service/log.h"
#include "collectd/service/modes.h"
#include "support/cleanup.h"
#include "support/files.h"
#include "support/rights.h"
#include "support/text.h"

#define STORE_WAIT_S 3600 /* its user can stop the child, and must not hold up the others */

struct sweep {
    const struct config *config;
    char perfq[PATH_MAX], node[PROTOCOL_NAME_LIMIT + 1];
    bool dry_run;
    char credentials[PATH_MAX];
    void (*start)(const struct sweep *sweep, const struct passwd *user); /* returns on failure */
    int failures;
};

static void start_perfq(char *const argv[])
{
    child_mute(STDIN_FILENO);
    child_exec(argv, STDERR_FILENO);
    log_line(LOG_ERR, "cannot run %s: %m", argv[0]);
}

static void start_gc(const struct sweep *sweep, const struct passwd *user)
{
    AUTO_FREE char *store = config_expand(sweep->config->store, user->pw_uid, sweep->node);
    AUTO_FREE char *age = must_format("%.3fs", sweep->config->retention_s);

    struct error error;
    if (rights_take_of(user, &error) < 0) {
        log_line(LOG_ERR, "%s: %s", store, error.text);
        return;
    }
    if (access(store, F_OK) < 0)
        _exit(EXIT_SUCCESS);
    start_perfq((char *[]){(char *)sweep->perfq, "gc", "--store", store, "--older-than", age,
                           sweep->dry_run ? "--dry-run" : NULL, NULL});
}

/* perfq becomes the user by itself, once it has read the credentials. */
static void start_push(const struct sweep *sweep, const struct passwd *user)
{
    AUTO_FREE char *name = must_strdup(user->pw_name);
    AUTO_FREE char *store = config_expand(sweep->config->store, user->pw_uid, sweep->node);
    if (access(store, F_OK) < 0 && errno != EACCES)
        _exit(EXIT_SUCCESS);
    unsetenv("PERFD_ENGINE"); /* the site's password goes only to the site's engine */
    start_perfq((char *[]){(char *)sweep->perfq, "push", "--all", "--store", store, "--user", name,
                           "--credentials", (char *)sweep->credentials, NULL});
}

static void sweep_user(struct sweep *sweep, const struct passwd *user)
{
    sigset_t child;
    sigemptyset(&child);
    sigaddset(&child, SIGCHLD);
    sigprocmask(SIG_BLOCK, &child, NULL);
    pid_t pid = child_fork();
    if (pid == 0) {
        sweep->start(sweep, user);
        _exit(EXIT_FAILURE);
    }
    int status = EXIT_FAILURE;
    while (pid > 0 && waitpid(pid, &status, WNOHANG) == 0) {
        if (sigtimedwait(&child, NULL, &(struct timespec){STORE_WAIT_S, 0}) < 0 && errno == EAGAIN)
            kill(pid, SIGKILL);
    }
    sweep->failures += status != 0;
}

/* Directory services often will not list their users, so they are found as the owners of what
 * stands where the store's path has their name. Root looks no deeper than that. */
static void sweep_owners(struct sweep *sweep, const char *code)
{
    const char *store = sweep->config->store;
    const char *name = memrchr(store, '/', (size_t)(code - store));
    AUTO_FREE char *setting = must_format("%.*s", (int)(name + 1 - store), store);
    AUTO_FREE char *parent = config_expand(setting, 0, sweep->node);
    AUTO_FREE char *own = must_format("%.*s", (int)(strchrnul(code, '/') - name - 1), name + 1);
    AUTO_CLOSEDIR DIR *entries = opendir(parent);
    if (!entries && errno != ENOENT) {
        log_line(LOG_ERR, "cannot read %s: %m", parent);
        sweep->failures++;
    }
    for (struct dirent *entry; entries && (entry = readdir(entries));) {
        struct stat status;
        if (fstatat(dirfd(entries), entry->d_name, &status, AT_SYMLINK_NOFOLLOW) < 0)
            continue;
        AUTO_FREE char *expected = config_expand(own, status.st_uid, sweep->node);
        const struct passwd *user = getpwuid(status.st_uid);
        if (user && strcmp(expected, entry->d_name) == 0)
            sweep_user(sweep, user);
    }
}

/* `what` is the subject of "needs". */
static int sweep_stores(struct sweep *sweep, const char *what)
{
    struct error error;
    launch_node(sweep->node);
    const char *code = sweep->config->store ? config_user_code(sweep->config->store) : NULL;
    if (!code)
        error_set(&error, "%s needs a store with %%u, %%U or %%h in its path", what);
    if (!code || path_beside(sweep->perfq, "/proc/self/exe", PERFD_BINDIR_FROM_SERVICE "/perfq",
                             &error) < 0) {
        log_line(LOG_ERR, "%s", error.text);
        return EXIT_FAILURE;
    }
    if (code[1] != 'h')
        sweep_owners(sweep, code);
    for (const struct passwd *user; code[1] == 'h' && (user = getpwent());)
        sweep_user(sweep, user);
    return sweep->failures ? EXIT_FAILURE : EXIT_SUCCESS;
}

int apply_retention(const struct config *config, bool dry_run)
{
    if (isinf(config->retention_s)) {
        log_line(LOG_INFO, "no retention is set, so nothing is removed");
        return EXIT_SUCCESS;
    }
    struct sweep sweep = {.config = config, .dry_run = dry_run, .start = start_gc};
    return sweep_stores(&sweep, "retention");
}

int push_stores(const struct config *config, const char *config_file)
{
    struct sweep sweep = {.config = config, .start = start_push};
    const char *name = text_basename(config_file);
    struct error error;
    int result = path_format(sweep.credentials, &error, "%.*sengine.conf",
                             (int)(name - config_file), config_file);
    if (result == 0 && access(sweep.credentials, R_OK) < 0)
        result = error_errno(&error, "--push needs the engine's url in %s", sweep.credentials);
    if (result == 0)
        return sweep_stores(&sweep, "--push");
    log_line(LOG_ERR, "%s", error.text);
    return EXIT_FAILURE;
}
