/* A rank that starts other processes between 10 barriers and 5 more. */
#include <errno.h>
#include <signal.h>
#include <sys/wait.h>

#include "scenario.h"

static void expect_status_3(int status)
{
    CHECK(WIFEXITED(status) && WEXITSTATUS(status) == 3);
    barriers(5);
}

static void reap(pid_t child)
{
    int status;
    CHECK(child > 0 && waitpid(child, &status, 0) == child);
    expect_status_3(status);
}

/* The child's own calls need nothing from the library's other processes. */
static void with_fork(void)
{
    barriers(10);
    pid_t child = fork();
    if (child == 0) {
        barriers(100);
        exit(3);
    }
    reap(child);
}

static void with_fork_and_quick_exit(void)
{
    barriers(10);
    pid_t child = fork();
    if (child == 0)
        _exit(3);
    reap(child);
}

static void with_vfork_and_exec(void)
{
    barriers(10);
    pid_t child = vfork(); /* NOLINT(clang-analyzer-security.insecureAPI.vfork) */
    if (child == 0) {
        execl("/bin/sh", "sh", "-c", "exit 3", NULL);
        _exit(1);
    }
    reap(child);
}

static void with_system(void)
{
    barriers(10);
    expect_status_3(system("ls / >/dev/null; exit 3"));
}

static void with_popen(void)
{
    char line[16];
    barriers(10);
    FILE *pipe = popen("echo hello | cat; exit 3", "r");
    CHECK(pipe && fgets(line, sizeof line, pipe) && strcmp(line, "hello\n") == 0);
    expect_status_3(pclose(pipe));
}

/* The child keeps every descriptor that it inherits. */
static void outlived(void)
{
    barriers(10);
    if (fork() == 0) {
        setsid();
        pause_at("child");
        _exit(0);
    }
    pause_at("parent");
}

static volatile sig_atomic_t child_signals;

static void count_signal(int signal_number)
{
    (void)signal_number;
    child_signals++;
}

/* Starts nothing, and checks that it never seems to have. */
static void childless(void)
{
    signal(SIGCHLD, count_signal);
    barriers(10);
    pause_at("first");
    barriers(5);
    pause_at("second");
    CHECK(waitpid(-1, NULL, WNOHANG) == -1 && errno == ECHILD);
    CHECK(child_signals == 0);
}

SCENARIOS(SCENARIO(with_fork), SCENARIO(with_fork_and_quick_exit), SCENARIO(with_vfork_and_exec),
          SCENARIO(with_system), SCENARIO(with_popen), SCENARIO(outlived), SCENARIO(childless))
