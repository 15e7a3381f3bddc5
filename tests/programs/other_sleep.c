/* Another tool in LD_PRELOAD, which takes the place of nanosleep. */
#include <time.h>
#include <unistd.h>

int nanosleep(const struct timespec *span, struct timespec *rest)
{
    static const char line[] = "the other tool saw nanosleep\n";
    if (write(STDOUT_FILENO, line, sizeof line - 1) < 0)
        return -1;
    return clock_nanosleep(CLOCK_MONOTONIC, 0, span, rest);
}
