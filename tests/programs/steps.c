/* Does what its arguments say, in pairs:
 *
 *     barriers N   on MPI_COMM_SELF, which is quick however many ranks share a core
 *     ring N       sends N messages of 100 bytes to the next rank
 *     busy MS      makes one MPI_Iprobe every 20 ms, for so long
 *     pause NAME   waits for the test
 *     hang TAG     waits for a message from the next rank that never comes
 *     exit STATUS  ends with that status, after MPI_Finalize
 */
#include <mpi.h>

#include "check.h"

static int next, previous;

static void ring(void)
{
    char out[100] = "ring", in[100];
    MPI_Sendrecv(out, 100, MPI_CHAR, next, 0, in, 100, MPI_CHAR, previous, 0, MPI_COMM_WORLD,
                 MPI_STATUS_IGNORE);
    CHECK(strcmp(in, "ring") == 0);
}

static void busy(int ms)
{
    for (int found; ms > 0; ms -= 20) {
        MPI_Iprobe(0, 0, MPI_COMM_SELF, &found, MPI_STATUS_IGNORE);
        sleep_ms(20);
    }
}

static void hang(int tag)
{
    announce("hanging");
    MPI_Recv(NULL, 0, MPI_INT, next, tag, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
}

int main(int argc, char **argv)
{
    int rank, ranks, status = 0;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    next = (rank + 1) % ranks;
    previous = (rank + ranks - 1) % ranks;

    for (int i = 1; i + 1 < argc; i += 2) {
        const char *step = argv[i];
        int number = atoi(argv[i + 1]);
        if (strcmp(step, "barriers") == 0) {
            while (number--)
                MPI_Barrier(MPI_COMM_SELF);
        } else if (strcmp(step, "ring") == 0) {
            while (number--)
                ring();
        } else if (strcmp(step, "busy") == 0) {
            busy(number);
        } else if (strcmp(step, "pause") == 0) {
            pause_at(argv[i + 1]);
        } else if (strcmp(step, "hang") == 0) {
            hang(number);
        } else {
            CHECK(strcmp(step, "exit") == 0);
            status = number;
        }
    }
    MPI_Finalize();
    if (rank == 0)
        printf("done on %d ranks\n", ranks);
    return status;
}
