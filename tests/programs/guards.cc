// Two users of one std::mutex, in threads of the C++ library.
#include <mutex>
#include <thread>

static std::mutex mutex;

static void often()
{
    for (int i = 0; i < 100; i++)
        const std::lock_guard<std::mutex> guard(mutex); // often
}

static void seldom()
{
    for (int i = 0; i < 7; i++)
        const std::unique_lock<std::mutex> guard(mutex); // seldom
}

int main()
{
    std::thread first(often), second(often);
    seldom();
    first.join();
    second.join();
}
