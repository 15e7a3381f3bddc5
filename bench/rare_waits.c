/* usage: rare_waits INSTANT WAITS MICROSECONDS FIRST
 *
 * One site makes INSTANT calls of MPI_Wait that return at once. Spread at random among those from
 * number FIRST on, it makes WAITS more that last so long. A second site makes only the instant
 * ones. Prints the seconds that the long ones took, by the program's own clock. */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>

#include "bare.h"

/* MPI_Wait calls this, so a wait needs no second rank, and has just the length that is wanted. */
static int linger(void *ns, MPI_Status *status)
{
    for (double end = now_ns() + *(const double *)ns; now_ns() < end;) {
    }
    (void)status;
    return MPI_SUCCESS;
}

static int release(void *unused)
{
    (void)unused;
    return MPI_SUCCESS;
}

static int cancel(void *unused, int is_complete)
{
    (void)unused, (void)is_complete;
    return MPI_SUCCESS;
}

static __attribute__((noinline)) void with_waits(MPI_Request request)
{
    if (MPI_Wait(&request, MPI_STATUS_IGNORE) != MPI_SUCCESS)
        errx(1, "a wait failed");
}

static __attribute__((noinline)) void without_waits(MPI_Request request)
{
    if (MPI_Wait(&request, MPI_STATUS_IGNORE) != MPI_SUCCESS)
        errx(1, "an instant wait failed");
}

static __attribute__((noinline)) void make_calls(long instant, long waits, double ns, long first)
{
    double waited_ns = 0;
    for (long i = 0; i < instant; i++) {
        if (i >= first && random() % (instant - i) < waits) {
            MPI_Request request;
            MPI_Grequest_start(linger, release, cancel, &ns, &request);
            MPI_Grequest_complete(request);
            double start = now_ns();
            with_waits(request);
            waited_ns += now_ns() - start;
            waits--;
        }
        with_waits(MPI_REQUEST_NULL);
        without_waits(MPI_REQUEST_NULL);
    }
    printf("waited %.9f\n", waited_ns / 1e9);
}

int main(int argc, char **argv)
{
    if (argc != 5)
        errx(2, "usage: rare_waits INSTANT WAITS MICROSECONDS FIRST");
    srandom((unsigned)(unsigned long long)now_ns());
    MPI_Init(&argc, &argv);
    make_calls(atol(argv[1]), atol(argv[2]), atof(argv[3]) * 1e3, atol(argv[4]));
    return MPI_Finalize();
}
