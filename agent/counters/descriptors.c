#include "agent/counters/descriptors.h"

#include <fcntl.h>
#include <linux/perf_event.h>
#include <pthread.h>
#include <stdint.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/param.h>
#include <sys/resource.h>
#include <sys/syscall.h>

#include "support/cleanup.h"

#define NUMBERS 65536
#define HIGHEST_START 2048 /* each fork copies the table up to our last */

static uint64_t kept[NUMBERS / 64];
static unsigned kept_count;
static pid_t keeper; /* a child of vfork or clone has our memory, but descriptors of its own */
static pthread_mutex_t lifting = PTHREAD_MUTEX_INITIALIZER;

static int copy_from(int fd, rlim_t first)
{
    int copy = (int)syscall(SYS_fcntl, fd, F_DUPFD_CLOEXEC, (int)first);
    if (copy < NUMBERS)
        return copy;
    syscall(SYS_close, copy);
    return -1;
}

/* Numbers past the soft limit are of no use to the program. The limit is lifted for a moment, and
 * if the program has set it in that moment, its own stands. */
static int copy_past_limit(int fd)
{
    struct rlimit limit, meanwhile;
    int copy = -1;
    pthread_mutex_lock(&lifting);
    getrlimit(RLIMIT_NOFILE, &limit);
    struct rlimit lifted = {MIN(limit.rlim_max, NUMBERS), limit.rlim_max};
    if (limit.rlim_cur < lifted.rlim_cur && prlimit(0, RLIMIT_NOFILE, &lifted, &limit) == 0) {
        copy = copy_from(fd, limit.rlim_cur);
        if (prlimit(0, RLIMIT_NOFILE, &limit, &meanwhile) == 0 &&
            memcmp(&meanwhile, &lifted, sizeof lifted) != 0)
            setrlimit(RLIMIT_NOFILE, &meanwhile);
    }
    pthread_mutex_unlock(&lifting);
    return copy;
}

/* Three quarters of what the program may open stay its own. */
int descriptors_copy(int fd)
{
    struct rlimit limit = {0};
    getrlimit(RLIMIT_NOFILE, &limit);
    rlim_t share = limit.rlim_cur / 4;
    int copy = load_relaxed(&kept_count) < share
                   ? copy_from(fd, MIN(limit.rlim_cur - share, HIGHEST_START))
                   : -1;
    if (copy < 0 && (copy = copy_past_limit(fd)) < 0)
        return -1;
    if (!load_relaxed(&keeper))
        store_relaxed(&keeper, getpid());
    uint64_t bit = UINT64_C(1) << copy % 64;
    if (!(__atomic_fetch_or(&kept[copy / 64], bit, __ATOMIC_SEQ_CST) & bit))
        __atomic_add_fetch(&kept_count, 1, __ATOMIC_SEQ_CST);
    return copy;
}

int descriptors_keep(int fd, struct error *why)
{
    int copy = descriptors_copy(fd);
    syscall(SYS_close, fd);
    errno = EMFILE;
    return copy >= 0 ? copy : error_set(why, "too few descriptors are free; raise ulimit -n");
}

static bool is_counter(int fd)
{
    uint64_t id;
    return syscall(SYS_ioctl, fd, PERF_EVENT_IOC_ID, &id) == 0;
}

/* A number that was taken from us may have gone to another of our counters. */
void descriptors_release(int fd, bool is_ours)
{
    uint64_t bit = UINT64_C(1) << fd % 64;
    if ((is_ours || !is_counter(fd)) &&
        __atomic_fetch_and(&kept[fd / 64], ~bit, __ATOMIC_SEQ_CST) & bit)
        __atomic_sub_fetch(&kept_count, 1, __ATOMIC_SEQ_CST);
    if (is_ours)
        syscall(SYS_close, fd);
}

static int first_marked(unsigned first, unsigned last)
{
    for (unsigned fd = first; fd <= MIN(last, NUMBERS - 1); fd = (fd | 63) + 1) {
        uint64_t rest = load_relaxed(&kept[fd / 64]) >> fd % 64;
        if (rest)
            return fd + (unsigned)__builtin_ctzll(rest) <= last ? (int)fd + __builtin_ctzll(rest)
                                                                : -1;
    }
    return -1;
}

int descriptors_first(unsigned first, unsigned last)
{
    if (likely(!load_relaxed(&kept_count)))
        return -1;
    KEEP_ERRNO;
    int fd = first_marked(first, last);
    while (fd >= 0 && !is_counter(fd))
        fd = first_marked((unsigned)fd + 1, last);
    return fd >= 0 && getpid() == load_relaxed(&keeper) ? fd : -1;
}

void descriptors_forget(void)
{
    keeper = 0;
    lifting = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
    for (int fd = -1; kept_count && (fd = first_marked((unsigned)fd + 1, NUMBERS)) >= 0;) {
        if (is_counter(fd))
            syscall(SYS_close, fd);
        kept[fd / 64] &= ~(UINT64_C(1) << fd % 64);
    }
    kept_count = 0;
}
