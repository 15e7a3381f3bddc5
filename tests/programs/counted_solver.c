/* Rank N touches 1000 x (N + 1) fresh pages in `solve`, 100 more in `halo` beneath it, none in
 * `idle`, and 300 in `solve` on a second thread. */
#include <mpi.h>
#include <perfd.h>
#include <pthread.h>

#include "pages.h"

static void *work(void *unused)
{
    warm_up();
    perfd_begin("solve");
    touch(300);
    perfd_end("solve");
    return unused;
}

int main(int argc, char **argv)
{
    int provided, rank;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &provided);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    warm_up();
    for (int step = 0; step < 4; step++) {
        perfd_begin("solve");
        touch(250L * (rank + 1));
        perfd_begin("halo");
        touch(25);
        perfd_end("halo");
        perfd_end("solve");
        perfd_begin("idle");
        perfd_end("idle");
    }
    pthread_t worker;
    CHECK(pthread_create(&worker, NULL, work, NULL) == 0 && pthread_join(worker, NULL) == 0);
    return MPI_Finalize();
}
