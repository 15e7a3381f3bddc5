/* Starts two copies of itself and sends each 28 bytes. The copies make three barriers each. */
#include <mpi.h>

#include "check.h"

int main(int argc, char **argv)
{
    int values[7] = {0};
    MPI_Comm other;
    MPI_Init(&argc, &argv);
    MPI_Comm_get_parent(&other);
    if (other == MPI_COMM_NULL) {
        MPI_Comm_set_errhandler(MPI_COMM_SELF, MPI_ERRORS_RETURN);
        if (MPI_Comm_spawn(argv[0], MPI_ARGV_NULL, 2, MPI_INFO_NULL, 0, MPI_COMM_SELF, &other,
                           MPI_ERRCODES_IGNORE) != MPI_SUCCESS) {
            puts("cannot spawn");
            return MPI_Finalize();
        }
        values[6] = 42;
        for (int child = 0; child < 2; child++)
            MPI_Send(values, 7, MPI_INT, child, 0, other);
    } else {
        MPI_Recv(values, 7, MPI_INT, 0, 0, other, MPI_STATUS_IGNORE);
        CHECK(values[6] == 42);
        for (int i = 0; i < 3; i++)
            MPI_Barrier(MPI_COMM_WORLD);
    }
    MPI_Comm_disconnect(&other);
    return MPI_Finalize();
}
