/* Looks at SIGTERM and changes it as its arguments say, then raises it.
 *
 *     look     fails unless it sees the default
 *     handle   sets a handler that exits with 7, after calling the one before it as tools do
 *     ignore, default
 *     fork     has a child raise it, and fails unless the child dies of it
 */
#include <mpi.h>
#include <signal.h>
#include <sys/wait.h>

#include "check.h"

static sighandler_t before;

static void handle(int number)
{
    if (before != SIG_DFL && before != SIG_IGN)
        before(number);
    _exit(7);
}

static void look(void)
{
    struct sigaction now;
    CHECK(sigaction(SIGTERM, NULL, &now) == 0 && now.sa_handler == SIG_DFL);
    CHECK(!sigismember(&now.sa_mask, SIGINT));
}

static void terminate_child(void)
{
    int status;
    pid_t child = fork();
    if (child == 0)
        _exit(raise(SIGTERM));
    CHECK(waitpid(child, &status, 0) == child && WTERMSIG(status) == SIGTERM);
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    for (int i = 1; i < argc; i++) {
        if (strcmp(argv[i], "look") == 0)
            look();
        else if (strcmp(argv[i], "fork") == 0)
            terminate_child();
        else if (strcmp(argv[i], "handle") == 0)
            before = signal(SIGTERM, handle);
        else
            signal(SIGTERM, strcmp(argv[i], "ignore") == 0 ? SIG_IGN : SIG_DFL);
        MPI_Barrier(MPI_COMM_SELF);
    }
    raise(SIGTERM);
    return MPI_Finalize();
}
