#include "collectd/service/child.h"

#include <fcntl.h>
#include <signal.h>
#include <sys/param.h>
#include <sys/resource.h>
#include <sys/select.h>

#include "collectd/daemon.h"
#include "collectd/service/manager.h"
#include "support/cleanup.h"

pid_t child_fork(void)
{
    sigset_t all, before;
    sigfillset(&all);
    sigprocmask(SIG_SETMASK, &all, &before);
    pid_t pid = fork();
    if (pid != 0) {
        KEEP_ERRNO;
        sigprocmask(SIG_SETMASK, &before, NULL);
        return pid;
    }
    setsid();
    signal(SIGCHLD, SIG_DFL);
    manager_forget();
    return 0;
}

void child_exec(char *const argv[], int last_fd)
{
    daemon_close_above(last_fd, -1);
    /* Programs that use select(2) break on higher descriptors. */
    struct rlimit files;
    if (getrlimit(RLIMIT_NOFILE, &files) == 0) {
        files.rlim_cur = MIN(files.rlim_cur, FD_SETSIZE);
        setrlimit(RLIMIT_NOFILE, &files);
    }
    for (int number = 1; number < NSIG; number++)
        signal(number, SIG_DFL);
    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, NULL);
    if (chdir("/") == 0)
        execvp(argv[0], argv);
}

void child_mute(int fd)
{
    AUTO_CLOSE int null = open("/dev/null", O_RDWR);
    if (null == fd)
        take_fd(&null);
    else
        dup2(null, fd);
}
