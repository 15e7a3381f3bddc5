#include "collectd/service/hook.h"

#include <fcntl.h>
#include <signal.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/wait.h>

#include "collectd/service/child.h"
#include "proto/clock.h"
#include "support/cleanup.h"

#define KILL_WAIT_S 1 /* one that hangs in the kernel does not die at once */

/* Writes errno to `failure` if the program cannot be run. */
static _Noreturn void become_hook(char *const argv[], int out, int failure)
{
    setpgid(0, 0);
    /* If we are killed, nobody knows of it, and it could still act after the next hook. */
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    umask(022);
    child_mute(STDIN_FILENO);
    dup2(out, STDOUT_FILENO);
    const int kept = STDERR_FILENO + 1;
    dup2(failure, kept);
    fcntl(kept, F_SETFD, FD_CLOEXEC);
    child_exec(argv, kept);
    _exit(write(kept, &errno, sizeof errno) < 0 ? 126 : 127);
}

static bool wait_for(pid_t pid, double seconds, int *status)
{
    sigset_t child;
    sigemptyset(&child);
    sigaddset(&child, SIGCHLD);
    int64_t deadline = clock_ms() + (int64_t)(seconds * 1000);
    while (waitpid(pid, status, WNOHANG) != pid) {
        int64_t left = deadline - clock_ms();
        if (left <= 0)
            return false;
        sigtimedwait(&child, NULL, &(struct timespec){left / 1000, left % 1000 * 1000000});
    }
    return true;
}

int hook_run(char *const argv[], double timeout_s, int out, struct error *error)
{
    int ends[2], status;
    if (pipe2(ends, O_CLOEXEC | O_NONBLOCK) < 0)
        return error_errno(error, "cannot run %s", argv[0]);
    AUTO_CLOSE int failure = ends[0];
    pid_t pid = fork();
    if (pid == 0)
        become_hook(argv, out, ends[1]);
    cleanup_close(&ends[1]);
    if (pid < 0)
        return error_errno(error, "cannot run %s", argv[0]);

    if (!wait_for(pid, timeout_s, &status)) {
        kill(-pid, SIGKILL);
        kill(pid, SIGKILL);
        wait_for(pid, KILL_WAIT_S, &status);
        return error_set(error, "%s timed out after %g s, and was killed", argv[0], timeout_s);
    }
    if (read(failure, &errno, sizeof errno) > 0)
        return error_errno(error, "cannot run %s", argv[0]);
    if (WIFSIGNALED(status))
        return error_set(error, "%s died: %s", argv[0], strsignal(WTERMSIG(status)));
    error_set(error, "%s exited with status %d", argv[0], WEXITSTATUS(status));
    return WEXITSTATUS(status);
}
