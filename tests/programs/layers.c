/* Regions, instrumented functions and MPI calls inside each other. */
#include <perfd.h>
#include <setjmp.h>

#include "scenario.h"

static void start_timer(const char *name)
{
    perfd_begin(name);
}

static void stop_timer(const char *name)
{
    perfd_end(name);
}

static void wrapped_timers(void)
{
    for (int i = 0; i < 3; i++) {
        start_timer("phase");
        barriers(2);
        stop_timer("phase");
    }
    barriers(1);
}

static jmp_buf landing;

static void jump(void)
{
    longjmp(landing, 1);
}

static void on_error(MPI_Comm *comm, int *code, ...)
{
    (void)comm, (void)code;
    jump();
}

static void jumps(void)
{
    if (!setjmp(landing))
        jump();
    MPI_Barrier(MPI_COMM_SELF);

    MPI_Errhandler handler;
    MPI_Comm_create_errhandler(on_error, &handler);
    MPI_Comm_set_errhandler(MPI_COMM_SELF, handler);
    if (!setjmp(landing))
        MPI_Send(NULL, 0, MPI_INT, 7, 0, MPI_COMM_SELF);
    barriers(2);
}

static void seldom_calls_mpi(int i)
{
    if (i % 1000 == 0)
        MPI_Barrier(MPI_COMM_SELF);
}

static void throttled(void)
{
    for (int i = 0; i < 500000; i++)
        seldom_calls_mpi(i);
}

SCENARIOS(SCENARIO(wrapped_timers), SCENARIO(jumps), SCENARIO(throttled))
