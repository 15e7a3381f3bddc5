/* Loops of each kind, left in each way. It is C, and C++ too. A comment marks each loop. */
#include <stdio.h>

#define KEPT __attribute__((noinline))

static volatile int sink;
static float xs[4096], ys[4096];

KEPT static void inside(void)
{
    sink = sink + 1;
}

KEPT static void after(void)
{
    sink = sink + 2;
}

KEPT static void kinds(int count)
{
    for (int i = 0; i < count; i++) {     /* nest */
        for (int j = 0; j < count; j++) { /* inner */
            inside();
        }
    }
    while (count > 1) { /* while */
        count--;
        inside();
    }
    do { /* do */
        inside();
    } while (count--);
    do {
        after();
    } while (0);
}

KEPT static void breaks(void)
{
    int i = 0;
    for (;;) { /* break */
        if (++i == 3) {
            inside();
            break;
        }
    }
    after();
}

KEPT static int returns(int count)
{
    for (int i = 0; i < count; i++) { /* return */
        if (i == 2) {
            inside();
            return i;
        }
    }
    after();
    return -1;
}

KEPT static void jumps_out(int count)
{
    for (int i = 0; i < count; i++) { /* goto */
        for (int j = 0; j < count; j++) {
            inside();
            if (i == 1)
                goto done;
        }
    }
    sink = 0;
done:
    after();
}

KEPT static void jumps_in(int count)
{
    if (count == 1)
        goto middle;
    while (count > 0) { /* entered */
        sink = sink + 1;
    middle:
        count--;
    }
    after();
}

KEPT static double saxpy(float factor)
{
    for (int i = 0; i < 4096; i++) /* vector */
        ys[i] += factor * (xs[i] + 1);
    return ys[7];
}

KEPT static long in_parallel(int count)
{
    long total = 0;
#pragma omp parallel for num_threads(2) schedule(dynamic) reduction(+ : total) /* parallel */
    for (int i = 0; i < count; i++)
        total += i;
    for (int step = 0; step < 3; step++) {                   /* steps */
#pragma omp parallel for num_threads(2) reduction(+ : total) /* each step */
        for (int i = 0; i < count; i++)
            total += step;
    }
    return total;
}

int main(int argc, char **argv)
{
    (void)argv;
    int three = 2 + argc;
    kinds(three);
    breaks();
    int results = returns(three) + returns(argc);
    jumps_out(three);
    jumps_in(argc);
    jumps_in(three);
    printf("%d %d %g %ld\n", sink, results, saxpy((float)three), in_parallel(100 * argc));
    return 0;
}
