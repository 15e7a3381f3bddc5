// A loop that an exception ends, and loops that only the compiler wrote.
#include <cstdio>

#define KEPT __attribute__((noinline))

static volatile int sink;

struct Cell {
    Cell()
    {
        sink = sink + 1;
    }
    ~Cell()
    {
        sink = sink + 2;
    }
};

KEPT static void inside(int value)
{
    if (value == 2)
        throw value;
}

KEPT static void after()
{
    sink = sink + 4;
}

int main(int argc, char **)
{
    const int values[] = {0, argc, 2, 3};
    Cell *cells = new Cell[argc + 2];
    try {
        for (int value : values) // thrown
            inside(value);
    } catch (int) {
        after();
    }
    delete[] cells;
    std::printf("%d\n", sink);
}
