#include "collectd/service/standby.h"

#include <fcntl.h>
#include <poll.h>
#include <signal.h>

#include "collectd/daemon.h"
#include "collectd/service/child.h"
#include "collectd/service/log.h"
#include "collectd/service/state_file.h"
#include "collectd/service/watch.h"
#include "proto/clock.h"
#include "support/cleanup.h"
#include "support/proc.h"

#define CHARGE "charge.lock"
#define RELIEVE_WAIT_MS 5000

/* All that it knows is on disk and its hooks go on without it, so it can simply be killed. */
int standby_relieve(struct error *error)
{
    int64_t deadline = clock_ms() + RELIEVE_WAIT_MS;
    for (pid_t holder; state_file_lock(CHARGE, &holder, error) < 0; poll(NULL, 0, 1)) {
        if (clock_ms() > deadline)
            return -1;
        if (holder > 0)
            kill(holder, SIGKILL);
    }
    return 0;
}

static void on_ended(void *owner)
{
    struct standby *standby = owner;
    watch_destroy(TAKE(standby->watch));
    close(standby->pipe);
    standby->on_change(standby->owner);
}

/* Signals stay blocked through the exec. Our own file is the one to run even after an upgrade. */
static _Noreturn void become_standby(int pipe)
{
    dup2(pipe, STDIN_FILENO);
    child_mute(STDOUT_FILENO);
    daemon_close_above(STDERR_FILENO, -1);
    execl("/proc/self/exe", "perfd", "--standby", NULL);
    /* Failing that, hold the place, so that the service does not start another at once. */
    log_line(LOG_ERR, "cannot start a standby: %m");
    _exit(read(STDIN_FILENO, &(char){0}, 1) < 0);
}

static void start(struct standby *standby, uv_loop_t *loop)
{
    int ends[2] = {-1, -1};
    pid_t pid = pipe2(ends, O_CLOEXEC) < 0 ? -1 : child_fork();
    if (pid == 0)
        become_standby(ends[0]);
    if (pid < 0) {
        log_line(LOG_ERR, "cannot start a standby: %m");
    } else {
        standby->pipe = take_fd(&ends[1]);
        standby->is_dismissed = false;
        standby->watch = watch_create(loop, pid, proc_token(pid), on_ended, standby);
    }
    cleanup_close(&ends[0]);
    cleanup_close(&ends[1]);
}

void standby_keep(struct standby *standby, bool wanted, uv_loop_t *loop,
                  void (*on_change)(void *owner), void *owner)
{
    standby->on_change = on_change;
    standby->owner = owner;
    if (wanted && !standby->watch)
        start(standby, loop);
    else if (!wanted && standby->watch && !standby->is_dismissed)
        standby->is_dismissed = write(standby->pipe, "", 1) == 1;
}

bool standby_wait(void)
{
    if (TEMP_FAILURE_RETRY(read(STDIN_FILENO, &(char){0}, 1)) != 0)
        return false;
    /* The pipe can close an instant before the lock is free. A holder that stays is a successor. */
    struct error ignored;
    int64_t deadline = clock_ms() + 100;
    for (pid_t holder; state_file_lock(CHARGE, &holder, &ignored) < 0; poll(NULL, 0, 1)) {
        if (clock_ms() > deadline)
            return false;
    }
    return true;
}
