// A library with a parallel region, which also runs while it is being loaded.
#include <omp.h>

namespace grid
{
static int add_numbers(int threads)
{
    int sum = 0;
#pragma omp parallel num_threads(threads) reduction(+ : sum)
    {
        sum += omp_get_thread_num();
#pragma omp barrier
    }
    return sum;
}
} // namespace grid

static const int at_load = grid::add_numbers(2);

extern "C" int add_numbers()
{
    return at_load + grid::add_numbers(4);
}
