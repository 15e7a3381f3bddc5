/* shares SECONDS: two functions share that much CPU time 70 to 30, in turns of random length. */
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

static double cpu_s(void)
{
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

#if __has_attribute(noipa)
#define KEPT_APART __attribute__((noipa))
#else
#define KEPT_APART __attribute__((noinline))
#endif

#define WORKER(name)                                    \
    KEPT_APART static double name(long steps, double x) \
    {                                                   \
        for (long i = 0; i < steps; i++)                \
            x = x * 0.999 + 1;                          \
        return x;                                       \
    }

WORKER(seventy)
WORKER(thirty)

int main(int argc, char **argv)
{
    double x = 0, seconds = argc > 1 ? strtod(argv[1], NULL) : 1;
    srand48(time(NULL));
    while (cpu_s() < seconds) {
        long steps = 10000 + lrand48() % 100000;
        x = thirty(3 * steps, seventy(7 * steps, x));
    }
    printf("%g\n", x);
    return 0;
}
