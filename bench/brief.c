/* Starts MPI and ends it. With an argument, it passes messages round a ring for 200 steps of 1 ms
 * in between, and each rank then prints its resident memory. */
#include <err.h>
#include <mpi.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

static void pass_messages(void)
{
    int rank, ranks;
    double value = 0;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    for (int step = 0; step < 200; step++) {
        MPI_Request request;
        MPI_Irecv(&value, 1, MPI_DOUBLE, MPI_ANY_SOURCE, 0, MPI_COMM_WORLD, &request);
        MPI_Send(&(double){step}, 1, MPI_DOUBLE, (rank + 1) % ranks, 0, MPI_COMM_WORLD);
        MPI_Wait(&request, MPI_STATUS_IGNORE);
        MPI_Allreduce(MPI_IN_PLACE, &value, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
        usleep(1000);
    }
}

/* smaps_rollup counts pages; the figure in /proc/self/status is an estimate. */
static void print_resident_memory(void)
{
    FILE *file = fopen("/proc/self/smaps_rollup", "r");
    if (!file)
        err(1, "/proc/self/smaps_rollup");
    for (char line[256]; fgets(line, sizeof line, file);)
        if (strncmp(line, "Rss:", 4) == 0)
            fputs(line, stdout);
    fclose(file);
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    if (argc > 1) {
        pass_messages();
        print_resident_memory();
    }
    return MPI_Finalize();
}
