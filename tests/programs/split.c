/* An inline function whose quick way is inlined, and whose long way is split off. */
#include <stdio.h>

static volatile int sink;

static inline void rarely(int value)
{
    if (__builtin_expect(value != 3, 1))
        return;
#pragma GCC unroll 32
    for (int i = 0; i < 32; i++)
        printf("%d %d %d\n", i, value, sink);
    for (int i = 0; i < sink; i++)
        printf("%d %d %d %d\n", i, sink, sink, sink);
    printf("%d %d %d %d\n", sink, sink, sink, sink);
    printf("%d %d %d\n", sink, sink, sink);
}

int main(void)
{
    void (*volatile through_pointer)(int) = rarely;
    for (int i = 0; i < 10; i++) {
        rarely(i + sink);
        rarely(i - sink);
    }
    through_pointer(3);
    return 0;
}
