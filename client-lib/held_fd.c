#include "client-lib/held_fd.h"

#include <fcntl.h>
#include <limits.h>
#include <sys/param.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

/* Low enough not to enlarge the kernel's table much, which every fork copies. */
#define HIGH_FD 1000

#define CLOSE_AFTER_UNSHARE 2

void held_fd_take(struct held_fd *held, int fd)
{
    struct rlimit limit = {0};
    getrlimit(RLIMIT_NOFILE, &limit);
    int high = fcntl(fd, F_DUPFD_CLOEXEC, MAX(3, (int)MIN(limit.rlim_cur, HIGH_FD + 8) - 8));
    if (high >= 0) {
        close(fd);
        fd = high;
    }
    struct stat status = {0};
    fstat(fd, &status);
    *held = (struct held_fd){fd, status.st_dev, status.st_ino};
}

int held_fd_get(struct held_fd *held)
{
    struct stat status;
    if (held->inode && fstat(held->fd, &status) == 0 && status.st_dev == held->device &&
        status.st_ino == held->inode)
        return held->fd;
    *held = (struct held_fd){0};
    return -1;
}

void held_fd_close(struct held_fd *held)
{
    if (held_fd_get(held) >= 0)
        close(held->fd);
    *held = (struct held_fd){0};
}

static void close_between(int first, int last)
{
    if (first <= last)
        syscall(SYS_close_range, first, last, 0);
}

/* INT_MAX if none of them has a number from `least` up. */
static int lowest_from(struct held_fd *kept, size_t count, int least)
{
    int lowest = INT_MAX;
    for (size_t i = 0; i < count; i++) {
        /* A number that is no longer ours would keep one of the program's files open. */
        int fd = held_fd_get(&kept[i]);
        if (fd >= least)
            lowest = MIN(lowest, fd);
    }
    return lowest;
}

void held_fd_isolate(struct held_fd *kept, size_t count)
{
    int highest = 0;
    for (size_t i = 0; i < count; i++)
        highest = MAX(highest, kept[i].fd);
    if (syscall(SYS_close_range, highest + 1, INT_MAX, CLOSE_AFTER_UNSHARE) < 0)
        return;
    for (int first = 0, spared = -1; spared < INT_MAX; first = spared + (spared < INT_MAX)) {
        spared = lowest_from(kept, count, first);
        close_between(first, spared - 1);
    }
}
