/* Ten barriers, and the ending that the argument names. */
#include <mpi.h>
#include <pthread.h>
#include <signal.h>

#include "check.h"

static void finalize_late(void)
{
    MPI_Barrier(MPI_COMM_SELF);
    MPI_Finalize();
}

static void leave_with_7(int signal_number)
{
    (void)signal_number;
    _exit(7);
}

int main(int argc, char **argv)
{
    CHECK(argc == 2);
    const char *ending = argv[1];
    /* Set up before MPI_Init, so that these run after, or lose to, whatever is set up there. */
    if (strcmp(ending, "atexit") == 0)
        atexit(finalize_late);
    if (strcmp(ending, "handler") == 0)
        signal(SIGTERM, leave_with_7);

    MPI_Init(NULL, NULL);
    for (int i = 0; i < 10; i++)
        MPI_Barrier(MPI_COMM_SELF);

    if (strcmp(ending, "atexit") == 0 || strcmp(ending, "no_finalize") == 0)
        return 0;
    if (strcmp(ending, "abort") == 0)
        MPI_Abort(MPI_COMM_WORLD, 5);
    if (strcmp(ending, "handler") == 0)
        pause_at("ready");
    MPI_Finalize();
    if (strcmp(ending, "_exit") == 0)
        _exit(0);
    if (strcmp(ending, "pthread_exit") == 0)
        pthread_exit(NULL);
    if (strcmp(ending, "exec") == 0)
        execlp("echo", "echo", "replaced", NULL);
    CHECK(strcmp(ending, "return") == 0);
    return 0;
}
