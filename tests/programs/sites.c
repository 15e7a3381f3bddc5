/* One MPI call from two places. */
#include <mpi.h>

static int value;

static void send_often(void)
{
    for (int i = 0; i < 3; i++)
        MPI_Send(&value, 1, MPI_INT, 1, 0, MPI_COMM_WORLD); /* often */
}

static inline __attribute__((always_inline)) void send_once(void)
{
    MPI_Send(&value, 0, MPI_INT, 1, 0, MPI_COMM_WORLD); /* once */
}

int main(int argc, char **argv)
{
    int rank;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    if (rank == 0) {
        send_often();
        send_once();
    }
    for (int i = 0; rank == 1 && i < 4; i++)
        MPI_Recv(&value, 1, MPI_INT, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    return MPI_Finalize();
}
