#include "collectd/daemon.h"

#include <limits.h>
#include <sched.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>

#include "support/cleanup.h"
#include "support/macros.h"
#include "support/text.h"

void daemon_close_above(int last_fd, int spared)
{
    close(last_fd + 1 == spared ? spared + 1 : last_fd + 1); /* the listing needs one itself */
    AUTO_CLOSEDIR DIR *open_fds = opendir("/proc/self/fd");
    for (struct dirent *entry; open_fds && (entry = readdir(open_fds));) {
        long fd;
        if (text_to_long(entry->d_name, last_fd + 1, INT_MAX, &fd) && fd != dirfd(open_fds) &&
            fd != spared)
            close((int)fd);
    }
}

void daemon_raise_limit(int resource)
{
    struct rlimit limit;
    if (getrlimit(resource, &limit) == 0) {
        limit.rlim_cur = limit.rlim_max;
        setrlimit(resource, &limit);
    }
}

bool daemon_can_spare(int fd)
{
    struct rlimit limit;
    return getrlimit(RLIMIT_NOFILE, &limit) < 0 || (rlim_t)fd < limit.rlim_cur / 2;
}

/* A batch system sends these to every process of a job, meaning them for the program. */
static void reset_signals(void)
{
    static const int ignored[] = {SIGHUP,  SIGINT,  SIGQUIT, SIGUSR1, SIGUSR2,
                                  SIGALRM, SIGTSTP, SIGXCPU, SIGXFSZ, SIGPIPE};
    for (size_t i = 0; i < LENGTH(ignored); i++)
        signal(ignored[i], SIG_IGN);
    signal(SIGCHLD, SIG_DFL);
    sigset_t term;
    sigemptyset(&term);
    sigaddset(&term, SIGTERM);
    sigprocmask(SIG_SETMASK, &term, NULL);
}

void daemon_settle(int last_fd)
{
    daemon_close_above(last_fd, -1);
    reset_signals();
    umask(077);
    if (chdir("/") < 0)
        exit(EXIT_FAILURE);
    daemon_raise_limit(RLIMIT_NOFILE);
    daemon_raise_limit(RLIMIT_FSIZE);
    daemon_raise_limit(RLIMIT_AS);
    daemon_raise_limit(RLIMIT_MEMLOCK);
    /* libdw would ask those servers about every library that has no symbols, while ranks wait. */
    unsetenv("DEBUGINFOD_URLS");

    /* The kernel narrows this to the cores that the job has. */
    cpu_set_t everywhere;
    memset(&everywhere, 0xff, sizeof everywhere);
    sched_setaffinity(0, sizeof everywhere, &everywhere);

    /* One writing thread: work is done in order, and needs no locks. */
    setenv("UV_THREADPOOL_SIZE", "1", 1);
    srand48(getpid());
}

void daemon_accept_sigterm(void)
{
    sigset_t none;
    sigemptyset(&none);
    pthread_sigmask(SIG_SETMASK, &none, NULL);
}
