/* The calls by which a program gets rid of descriptors that it did not open. They leave the
 * counters' alone: see descriptors.h. */
#include <limits.h>
#include <sys/syscall.h>

#include "agent/core/next.h"
#include "agent/counters/descriptors.h"
#include "agent/counters/meters.h"
#include "support/cleanup.h"

#ifndef SYS_close_range
#define SYS_close_range 436
#endif

#if !__GLIBC_PREREQ(2, 34)
int close_range(unsigned first, unsigned last, int flags);
void closefrom(int first);
#endif

NEXT_OF(close);
NEXT_OF(dup2);
NEXT_OF(dup3);
NEXT_OF(closefrom);

static bool is_ours(int fd)
{
    return unlikely(descriptors_first((unsigned)fd, (unsigned)fd) >= 0);
}

EXPORT int close(int fd)
{
    return is_ours(fd) ? 0 : NEXT(close)(fd);
}

EXPORT int dup2(int from, int to)
{
    if (is_ours(to))
        meters_vacate(to);
    return NEXT(dup2)(from, to);
}

EXPORT int dup3(int from, int to, int flags)
{
    if (is_ours(to))
        meters_vacate(to);
    return NEXT(dup3)(from, to, flags);
}

EXPORT int close_range(unsigned first, unsigned last, int flags)
{
    for (int ours; flags == 0 && (ours = descriptors_first(first, last)) >= 0;) {
        if ((unsigned)ours > first && syscall(SYS_close_range, first, ours - 1, 0) < 0)
            return -1;
        if ((first = (unsigned)ours + 1) > last)
            return 0;
    }
    return (int)syscall(SYS_close_range, first, last, flags);
}

EXPORT void closefrom(int first)
{
    for (int ours; (ours = descriptors_first(first < 0 ? 0 : (unsigned)first, INT_MAX)) >= 0;
         first = ours + 1) {
        KEEP_ERRNO;
        if (ours > first && syscall(SYS_close_range, first, ours - 1, 0) < 0) {
            while (first < ours)
                syscall(SYS_close, first++);
        }
    }
    NEXT(closefrom)(first);
}
