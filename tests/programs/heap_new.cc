// Every form of new and delete, and the library's containers. Each function is one site.
#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <new>
#include <string>
#include <vector>

#include "check.h"

#define SITE __attribute__((noinline)) static void

static void *volatile kept;
static volatile size_t too_much = SIZE_MAX / 4;

#ifdef REPLACED
static int replaced_calls;

void *operator new(size_t size)
{
    replaced_calls++;
    while (!(kept = malloc(size ? size : 1))) {
        if (!std::get_new_handler())
            throw std::bad_alloc();
        std::get_new_handler()();
    }
    return kept;
}

void operator delete(void *block) noexcept
{
    free(block);
}

void operator delete(void *block, size_t) noexcept
{
    free(block);
}
#endif

#ifdef __cpp_aligned_new // the linter reads an older C++
SITE scalars()
{
    const std::align_val_t wide{128};
    operator delete(kept = operator new(1));
    operator delete(kept = operator new(2), 2);
    operator delete(kept = operator new(4, std::nothrow), std::nothrow);
    operator delete(kept = operator new(8, wide), wide);
    operator delete(kept = operator new(16, wide), 16, wide);
    operator delete(kept = operator new(32, wide, std::nothrow), wide, std::nothrow);
    CHECK(reinterpret_cast<uintptr_t>(kept) % 128 == 0);
    operator delete(kept = operator new(0));
}

SITE arrays()
{
    const std::align_val_t wide{128};
    operator delete[](kept = operator new[](100));
    operator delete[](kept = operator new[](200), 200);
    operator delete[](kept = operator new[](400, std::nothrow), std::nothrow);
    operator delete[](kept = operator new[](800, wide), wide);
    operator delete[](kept = operator new[](1600, wide), 1600, wide);
    operator delete[](kept = operator new[](3200, wide, std::nothrow), wide, std::nothrow);
}
#else
void scalars();
void arrays();
#endif

static int handler_calls;

static void handler()
{
    if (++handler_calls % 3 == 0)
        std::set_new_handler(nullptr);
}

SITE refused()
{
    bool caught = false;
    std::set_new_handler(handler);
    try {
        kept = new char[too_much];
    } catch (const std::bad_alloc &) {
        caught = true;
    }
    CHECK(caught && handler_calls == 3);
    std::set_new_handler(handler);
    CHECK(!(kept = new (std::nothrow) char[too_much]) && handler_calls == 6);
}

SITE leaky()
{
    kept = new double[50];
}

SITE vectors()
{
    for (int round = 0; round < 3; round++) {
        std::vector<double> values;
        for (int i = 0; i < 8; i++)
            values.push_back(i); // NOLINT(performance-*): it is to grow to 1, 2, 4 and 8
        kept = values.data();
    }
}

SITE maps()
{
    std::map<int, int> pairs;
    for (int i = 0; i < 100; i++)
        pairs[i] = i;
}

SITE strings()
{
    std::string text(999, 'x');
    kept = &text.front();
}

SITE in_callback()
{
    delete[] static_cast<int *>(kept = new int[11]);
}

int main()
{
    scalars();
    arrays();
    refused();
    leaky();
    vectors();
    maps();
    strings();
    std::function<void()>{in_callback}();
#ifdef REPLACED
    CHECK(replaced_calls >= 124); // the library's new[] has come here too
#endif
}
