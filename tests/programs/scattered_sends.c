/* scattered_sends WORLD_SIZE PEERS: sends an int to so many ranks, spread over the world, on that
 * and on three further communicators. Then prints its memory. It needs vast_world.c. */
#include <malloc.h>
#include <mpi.h>

#include "check.h"

static long peak_resident_bytes(void)
{
    char line[256] = "";
    FILE *status = fopen("/proc/self/status", "r");
    while (strncmp(line, "VmHWM:", 6) != 0)
        CHECK(status && fgets(line, sizeof line, status));
    fclose(status);
    return 1024 * strtol(line + 6, NULL, 10);
}

int main(int argc, char **argv)
{
    CHECK(argc == 3);
    long size = strtol(argv[1], NULL, 10), peers = strtol(argv[2], NULL, 10);
    MPI_Init(&argc, &argv);
    MPI_Comm comms[4] = {MPI_COMM_WORLD};
    for (int i = 0, word = 0; i < COUNT_OF(comms); i++) {
        if (i > 0)
            MPI_Comm_split(MPI_COMM_WORLD, 0, 0, &comms[i]);
        for (long peer = 1; peer <= peers; peer++)
            MPI_Send(&word, 1, MPI_INT, (int)(peer * size / peers - 1), 0, comms[i]);
    }

    struct mallinfo2 heap = mallinfo2();
    printf("%zu %ld\n", heap.uordblks + heap.hblkhd, peak_resident_bytes());
    return MPI_Finalize();
}
