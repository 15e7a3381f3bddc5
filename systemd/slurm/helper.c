#include "systemd/slurm/helper.h"

#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <stdbool.h>
#include <stdio.h>
#include <sys/wait.h>

#include "proto/clock.h"
#include "support/cleanup.h"

/* With posix_spawn, none of Slurm's fork handlers runs. */
static pid_t start(char *const argv[], char *const environment[], int out)
{
    pid_t pid;
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, out, STDOUT_FILENO);
    posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    int failure = posix_spawn(&pid, argv[0], &actions, NULL, argv, environment);
    posix_spawn_file_actions_destroy(&actions);
    errno = failure;
    return failure ? -1 : pid;
}

/* False if the end did not come in time. */
static bool copy_to_end(int fd, FILE *copy, int64_t deadline)
{
    for (int64_t left; (left = deadline - clock_ms()) > 0;) {
        char piece[4096];
        if (poll(&(struct pollfd){.fd = fd, .events = POLLIN}, 1, (int)left) <= 0)
            continue;
        ssize_t length = TEMP_FAILURE_RETRY(read(fd, piece, sizeof piece));
        if (length <= 0)
            return length == 0;
        if (copy && fwrite(piece, (size_t)length, 1, copy) != 1)
            return false;
    }
    return false;
}

int helper_run(char *const argv[], char *const environment[], int limit_ms,
               struct helper_output *output, struct error *error)
{
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) < 0)
        return error_errno(error, "cannot run %s", argv[0]);
    AUTO_CLOSE int from_helper = ends[0];
    pid_t pid = start(argv, environment, ends[1]);
    cleanup_close(&ends[1]);
    if (pid < 0)
        return error_errno(error, "cannot run %s", argv[0]);

    FILE *copy = output ? open_memstream(&output->bytes, &output->size) : NULL;
    bool in_time = copy_to_end(from_helper, copy, clock_ms() + limit_ms);
    if (copy)
        fclose(copy);
    if (!in_time)
        kill(pid, SIGKILL);
    int status;
    if (TEMP_FAILURE_RETRY(waitpid(pid, &status, 0)) < 0)
        return error_errno(error, "cannot wait for %s", argv[0]);
    if (!WIFEXITED(status))
        return error_set(error, in_time ? "%s died" : "%s took too long", argv[0]);
    error_set(error, "%s exited with status %d", argv[0], WEXITSTATUS(status));
    return WEXITSTATUS(status);
}
