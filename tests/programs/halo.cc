// C++ that starts and ends MPI in a static object, outside main.
#define OMPI_SKIP_MPICXX
#include <mpi.h>
#include <vector>

namespace grid
{
struct Environment {
    Environment()
    {
        MPI_Init(nullptr, nullptr);
    }
    ~Environment()
    {
        MPI_Finalize();
    }
};

struct Halo {
    std::vector<double> cells = std::vector<double>(8);

    void exchange(int rank)
    {
        if (rank == 0)
            MPI_Send(cells.data(), 8, MPI_DOUBLE, 1, 0, MPI_COMM_WORLD);
        else
            MPI_Recv(cells.data(), 8, MPI_DOUBLE, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    }
};
} // namespace grid

static grid::Environment environment;

int main()
{
    int rank;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    grid::Halo halo;
    for (int i = 0; i < 10; i++)
        halo.exchange(rank);
}
