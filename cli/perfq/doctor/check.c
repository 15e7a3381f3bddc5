#include "cli/perfq/doctor/check.h"

#include <fcntl.h>
#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>

#include "support/cleanup.h"

#define TIME_LIMIT_S 30

void verdict(const struct patient *patient, enum health health, const char *remedy,
             const char *format, ...)
{
    struct verdict given = {.health = health};
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(given.detail, sizeof given.detail, format, arguments);
    va_end(arguments);
    snprintf(given.remedy, sizeof given.remedy, "%s", remedy ? remedy : "");
    /* Less than PIPE_BUF, so it arrives whole. */
    if (write(patient->pipe, &given, sizeof given) < 0)
        _exit(EXIT_FAILURE);
}

/* Like fork. The child has the time limit, and in `fd` the end of a pipe to write to; the parent
 * has the other. */
static pid_t start_child(int *fd)
{
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) < 0)
        return -1;
    signal(SIGCHLD, SIG_DFL);
    pid_t child = fork();
    *fd = ends[child == 0];
    cleanup_close(&ends[child != 0]);
    if (child == 0) {
        sigset_t none;
        sigemptyset(&none);
        sigprocmask(SIG_SETMASK, &none, NULL);
        signal(SIGALRM, SIG_DFL);
        alarm(TIME_LIMIT_S);
        setrlimit(RLIMIT_CORE, &(struct rlimit){0});
    }
    return child;
}

void check_run(const char *name, check *function, struct patient patient, struct verdicts *verdicts)
{
    AUTO_CLOSE int fd = -1;
    fflush(stdout);
    pid_t child = start_child(&fd);
    if (child == 0) {
        dup2(STDERR_FILENO, STDOUT_FILENO); /* a library that we load may print */
        patient.pipe = fd;
        function(&patient);
        _exit(EXIT_SUCCESS);
    }
    int failure = errno, status = 0;
    struct verdict given;
    while (child > 0 && read(fd, &given, sizeof given) == sizeof given) {
        given.check = name;
        *array_push(&verdicts->all) = given;
    }
    if (child > 0 && waitpid(child, &status, 0) == child && status == 0)
        return;

    given = (struct verdict){name, HEALTH_FAULT, "", "A job would meet the same; tell the admin"};
    size_t room = sizeof given.detail;
    if (child < 0)
        snprintf(given.detail, room, "the check cannot start: %s", strerror(failure));
    else if (WIFSIGNALED(status) && WTERMSIG(status) == SIGALRM)
        snprintf(given.detail, room, "the check hung, and was stopped");
    else if (WIFSIGNALED(status))
        snprintf(given.detail, room, "the check crashed: %s", strsignal(WTERMSIG(status)));
    else
        snprintf(given.detail, room, "the check ended with status %d", WEXITSTATUS(status));
    *array_push(&verdicts->all) = given;
}

bool check_command(char *const *argv, char *const *environment, char *output, size_t size)
{
    AUTO_CLOSE int fd = -1;
    pid_t child = start_child(&fd);
    if (child == 0) {
        dup2(fd, STDOUT_FILENO);
        dup2(fd, STDERR_FILENO);
        execvpe(argv[0], argv, environment ? environment : environ);
        dprintf(STDERR_FILENO, "cannot run %s: %m", argv[0]);
        _exit(EXIT_FAILURE);
    }
    if (child < 0) {
        snprintf(output, size, "cannot run %s: %m", argv[0]);
        return false;
    }
    size_t length = 0;
    for (char byte; read(fd, &byte, 1) == 1;) {
        if (length + 1 < size)
            output[length++] = byte;
    }
    output[length - (length > 0 && output[length - 1] == '\n')] = '\0';
    int status;
    return waitpid(child, &status, 0) == child && status == 0;
}
