/* A preload that gives the node the fault which FAULT names. */
#include <dlfcn.h>
#include <errno.h>
#include <linux/perf_event.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/vfs.h>
#include <time.h>
#include <unistd.h>

#define NEXT(name) ((__typeof__(&name))dlsym(RTLD_NEXT, #name))
#define NFS_MAGIC 0x6969

static bool has(const char *fault)
{
    const char *given = getenv("FAULT");
    return given && strcmp(given, fault) == 0;
}

/* A hardware event is always the task clock, so that all machines are alike. */
static long open_event(struct perf_event_attr attributes, const long *more)
{
    bool is_hardware = attributes.type != PERF_TYPE_SOFTWARE;
    if (has("forbidden") || has("paranoid") || (is_hardware && has("no PMU"))) {
        errno = has("forbidden") ? EPERM : has("paranoid") ? EACCES : ENOENT;
        return -1;
    }
    if (is_hardware) {
        attributes.type = PERF_TYPE_SOFTWARE;
        attributes.config = PERF_COUNT_SW_TASK_CLOCK;
    }
    attributes.disabled |= has("idle counters") || (is_hardware && has("busy PMU"));
    return NEXT(syscall)(SYS_perf_event_open, &attributes, more[0], more[1], more[2], more[3]);
}

long syscall(long number, ...)
{
    long a[6];
    va_list arguments;
    va_start(arguments, number);
    for (int i = 0; i < 6; i++)
        a[i] = va_arg(arguments, long);
    va_end(arguments);
    if (number == SYS_perf_event_open)
        return open_event(*(struct perf_event_attr *)a[0], a + 1);
    return NEXT(syscall)(number, a[0], a[1], a[2], a[3], a[4], a[5]);
}

void *mmap64(void *address, size_t length, int protection, int flags, int fd, off_t offset)
{
    if (!(flags & MAP_SHARED) || !has("no locked memory"))
        return NEXT(mmap64)(address, length, protection, flags, fd, offset);
    errno = EPERM;
    return MAP_FAILED;
}

int clock_gettime(clockid_t clock, struct timespec *now)
{
    int result = NEXT(clock_gettime)(clock, now);
    now->tv_sec += clock == CLOCK_REALTIME && has("fast clock") ? 3600 : 0;
    now->tv_sec -= clock == CLOCK_REALTIME && has("slow clock") ? 3600 : 0;
    return result;
}

int fstatfs64(int fd, struct statfs64 *disk)
{
    int result = NEXT(fstatfs64)(fd, disk);
    disk->f_type = has("NFS") ? NFS_MAGIC : disk->f_type;
    return result;
}

void *dlopen(const char *name, int flags)
{
    bool is_mpi = name && strstr(name, "libmpi");
    if (is_mpi && has("MPI crashes"))
        abort();
    if (is_mpi && has("MPI hangs") && alarm(0) > 0) { /* the limit that was set, but sooner */
        ualarm(1000, 0);
        pause();
    }
    bool is_gone = (is_mpi && has("no MPI")) || (name && strstr(name, "libpapi") && has("no PAPI"));
    return NEXT(dlopen)(is_gone ? "libnone.so" : name, flags);
}
