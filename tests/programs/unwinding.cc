/* Scope guards and instrumented functions that an exception passes through. */
#include <perfd.h>

#define APART __attribute__((noinline))

static volatile int sink;

namespace mesh
{

struct Grid {
    APART void refine(int)
    {
        PERFD_SCOPE("refining");
        fail<double>();
    }

    template <typename T> APART void fail()
    {
        throw T();
    }

    APART void smooth(int)
    {
        smooth(1.0);
        sink = 1;
    }

    APART void smooth(double)
    {
        sink = 2;
    }
};

} // namespace mesh

int main()
{
    perfd::scope all(perfd_handle_of("all"));
    mesh::Grid grid;
    for (int i = 0; i < 5; i++) {
        try {
            grid.refine(i);
        } catch (double) {
            grid.smooth(i);
        }
    }
}
