/* A loop that longjmp leaves: inside one that ends in the usual way, and then on its own. */
#include <setjmp.h>

#define KEPT __attribute__((noinline))

static volatile int sink;
static jmp_buf back;

KEPT static void jumps(void)
{
    for (int i = 0; i < 5; i++) { /* left */
        if (++sink > 2)
            longjmp(back, 1);
    }
}

KEPT static void catches(void)
{
    for (volatile int i = 0; i < 2; i++) { /* around */
        if (i == 1 && !setjmp(back))
            jumps();
    }
}

int main(void)
{
    catches();
    if (!setjmp(back))
        jumps();
    for (int i = 0; i < 3; i++) /* later */
        sink++;
    return 0;
}
