/* perfd --gc: has perfq remove old runs from each user's store, as that user. */
#include <fcntl.h>
#include <grp.h>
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

#define GROUP_LIMIT 65536
#define STORE_WAIT_S 3600 /* its user can stop the child, and must not hold up the others */

struct sweep {
    const struct config *config;
    char perfq[PATH_MAX], node[PROTOCOL_NAME_LIMIT + 1];
    bool dry_run;
    int failures;
};

static _Noreturn void become_perfq(const struct sweep *sweep, const struct passwd *user)
{
    static gid_t groups[GROUP_LIMIT];
    int count = GROUP_LIMIT;
    struct account account = {user->pw_uid, user->pw_gid, groups, 0};
    if (getgrouplist(user->pw_name, user->pw_gid, groups, &count) >= 0)
        account.group_count = (size_t)count;
    char *store = config_expand(sweep->config->store, account.uid, sweep->node);
    char *age = must_format("%.3fs", sweep->config->retention_s);

    struct error error;
    if (child_become(&account, &error) == 0) {
        if (access(store, F_OK) < 0)
            _exit(EXIT_SUCCESS);
        child_mute(STDIN_FILENO);
        child_exec((char *[]){(char *)sweep->perfq, "gc", "--store", store, "--older-than", age,
                              sweep->dry_run ? "--dry-run" : NULL, NULL},
                   STDERR_FILENO);
        error_errno(&error, "cannot run %s", sweep->perfq);
    }
    log_line(LOG_ERR, "%s: %s", store, error.text);
    _exit(EXIT_FAILURE);
}

static void sweep_user(struct sweep *sweep, const struct passwd *user)
{
    sigset_t child;
    sigemptyset(&child);
    sigaddset(&child, SIGCHLD);
    sigprocmask(SIG_BLOCK, &child, NULL);
    pid_t pid = child_fork();
    if (pid == 0)
        become_perfq(sweep, user);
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

int apply_retention(const struct config *config, bool dry_run)
{
    if (isinf(config->retention_s)) {
        log_line(LOG_INFO, "no retention is set, so nothing is removed");
        return EXIT_SUCCESS;
    }
    struct error error;
    struct sweep sweep = {.config = config, .dry_run = dry_run};
    launch_node(sweep.node);
    const char *code = config->store ? config_user_code(config->store) : NULL;
    if (!code)
        error_set(&error, "retention needs a store with %%u, %%U or %%h in its path");
    if (!code || path_beside(sweep.perfq, "/proc/self/exe", PERFD_BINDIR_FROM_SERVICE "/perfq",
                             &error) < 0) {
        log_line(LOG_ERR, "%s", error.text);
        return EXIT_FAILURE;
    }
    if (code[1] != 'h')
        sweep_owners(&sweep, code);
    for (const struct passwd *user; code[1] == 'h' && (user = getpwent());)
        sweep_user(&sweep, user);
    return sweep.failures ? EXIT_FAILURE : EXIT_SUCCESS;
}
