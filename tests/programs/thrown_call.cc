// An exception leaves a traced call, from the handler of a signal that the call raises, or from
// operator new.
#include <csignal>
#include <cstdint>
#include <new>
#include <sched.h>

static int (*volatile raise_signal)(int) = raise;
static volatile size_t too_much = SIZE_MAX / 4;

static void yield_deep_down()
{
    volatile char room[16384];
    room[0] = 0;
    if (room[0] == 0)
        sched_yield();
}

int main()
{
    struct sigaction action = {};
    action.sa_handler = [](int number) { throw number; };
    action.sa_flags = SA_NODEFER;
    sigaction(SIGUSR1, &action, nullptr);
    for (int round = 0; round < 5; round++) {
        try {
            raise_signal(SIGUSR1);
        } catch (int) {
            yield_deep_down();
        }
        try {
            operator delete(operator new(too_much));
        } catch (const std::bad_alloc &) {
            yield_deep_down();
        }
    }
}
