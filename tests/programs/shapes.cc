// C++ with the standard library, overloads, templates and exceptions.
#include <algorithm>
#include <cstdio>
#include <stdexcept>
#include <string>
#include <unistd.h>
#include <vector>

#define KEPT __attribute__((noinline))

static volatile int sink;
static const std::vector<int> made_before_main(3, 1);

namespace geometry
{

class Grid
{
  public:
    explicit Grid(size_t size) : cells_(size, 2.0)
    {
    }

    double at(size_t index) const
    {
        return cells_[index];
    }

    KEPT double sum() const
    {
        double total = 0;
        for (size_t i = 0; i < cells_.size(); i++)
            total += at(i);
        return total;
    }

  private:
    std::vector<double> cells_;
};

} // namespace geometry

KEPT void scale(int factor)
{
    sink = sink * factor;
}

KEPT void scale(const std::vector<double> &factors, const std::string &unit)
{
    sink = sink + static_cast<int>(factors.size() + unit.size());
}

template <typename Number> KEPT Number twice(Number value)
{
    return value + value + static_cast<Number>(sink);
}

KEPT static void throws(int value)
{
    if (value % 2)
        throw std::runtime_error("odd");
}

KEPT static void catches_another(int value)
{
    try {
        throws(value);
    } catch (const std::logic_error &) {
        sink = -1;
    }
}

KEPT static void passes_it_on(int value)
{
    std::string destroyed(100 + value, 'x');
    catches_another(value);
    sink = sink + static_cast<int>(destroyed.size());
}

int main()
{
    std::vector<double> factors = {3, 1, 2};
    std::sort(factors.begin(), factors.end());
    scale(2);
    scale(factors, "m");
    scale(factors, "s");
    for (int i = 0; i < 4; i++) {
        try {
            passes_it_on(i);
        } catch (const std::runtime_error &) {
            usleep(100000);
        }
    }
    int whole = twice(made_before_main[0] + sink);
    std::printf("%g %d %g\n", geometry::Grid(1000 + sink).sum(), whole, twice(factors[0]));
}
