#include "client-lib/held_fd.h"

#include <fcntl.h>
#include <limits.h>
#include <sys/param.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

/* Low enough not to enlarge the kernel's table much, which every fork copies. */
#define HIGH_FD 1000

#ifndef SYS_close_range
#define SYS_close_range 436 /* on all architectures that perfd runs on */
#endif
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

void held_fd_isolate(const struct held_fd *one, const struct held_fd *other)
{
    if (syscall(SYS_close_range, MAX(one->fd, other->fd) + 1, INT_MAX, CLOSE_AFTER_UNSHARE) < 0)
        return;
    /* A number that is no longer ours would keep one of the program's files open. */
    struct held_fd first = *one, second = *other;
    int a = held_fd_get(&first), b = held_fd_get(&second);
    close_between(0, MIN(a, b) - 1);
    close_between(MIN(a, b) + 1, MAX(a, b) - 1);
    close_between(MAX(a, b) + 1, INT_MAX);
}
