/* Functions that an optimiser inlines, clones, splits, merges and jumps between. */
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>

#define KEPT __attribute__((noinline))

static volatile int sink;

static inline int inlined(int value)
{
    return value + 1;
}

KEPT static void twin_one(void)
{
    sink = sink + 1;
}

KEPT static void twin_two(void)
{
    sink = sink + 1;
}

KEPT static void cloned(int always_seven, int value)
{
    sink = sink + always_seven * value;
}

KEPT int jumped_to(int value)
{
    return value + sink;
}

KEPT int jumps(int value)
{
    return jumped_to(inlined(value));
}

KEPT __attribute__((no_instrument_function)) void declined(void)
{
    twin_one();
}

/* The test at its start invites splitting the rest off. */
void mostly_idle(int value)
{
    if (value != 3)
        return;
    for (int i = 0; i < 4; i++)
        printf("%d %d %d\n", i, value, sink);
    printf("%d %d\n", value, sink);
    printf("%d %d\n", sink, value);
    printf("%d %d\n", sink, sink);
    printf("%d %d\n", value, value);
}

static int picked(void)
{
    return 5;
}

static int (*pick(void))(void)
{
    return picked;
}

int indirect(void) __attribute__((ifunc("pick")));

KEPT __attribute__((noreturn)) static void give_up(void)
{
    printf("%d %d\n", sink, errno);
    exit(3);
}

int main(int argc, char **argv)
{
    (void)argv;
    void (*volatile through_pointer)(int) = mostly_idle;
    sink = indirect();
    for (int i = 0; i < 5 * argc; i++) {
        twin_one();
        cloned(7, i);
        sink = jumps(i);
        through_pointer(i);
    }
    twin_two();
    declined();
    errno = EDOM;
    give_up();
}
