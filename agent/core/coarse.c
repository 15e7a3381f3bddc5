#include "agent/core/coarse.h"

#include <fcntl.h>
#include <string.h>
#include <sys/param.h>
#include <sys/syscall.h>
#include <time.h>

#include "agent/core/quiet.h"
#include "agent/core/self.h"
#include "agent/core/tables.h"
#include "agent/trace/trace.h"
#include "support/cleanup.h"

#define SEARCHED_WORDS 256
#define TRIES 3

struct coarse coarse;

/* The bounds of the kernel's data for the vDSO. It must not allocate: malloc may be the caller. */
static bool find_pages(uintptr_t *start, uintptr_t *end)
{
    AUTO_CLOSE int fd = open("/proc/self/maps", O_RDONLY | O_CLOEXEC);
    char chunk[512], line[128], *rest;
    size_t length = 0;
    for (ssize_t size; (size = read(fd, chunk, sizeof chunk)) > 0;) {
        for (ssize_t at = 0; at < size; at++) {
            if (chunk[at] != '\n') {
                line[length] = chunk[at];
                length += length < sizeof line - 1;
                continue;
            }
            line[length] = '\0';
            length = 0;
            if (strstr(line, " [vvar]") && !strchr(line, '/')) {
                *start = strtoull(line, &rest, 16);
                *end = strtoull(rest + 1, NULL, 16);
                return true;
            }
        }
    }
    return false;
}

/* Some of those pages kill whoever reads them. A system call gets an error instead. */
static bool is_readable(const void *address)
{
    const long no_such_way = -1;
    return syscall(SYS_rt_sigprocmask, no_such_way, address, NULL, sizeof(uint64_t)) < 0 &&
           errno == EINVAL;
}

static const uint64_t *search(const uint64_t *page)
{
    for (int try = 0; try < TRIES; try++) {
        struct timespec now;
        clock_gettime(CLOCK_REALTIME_COARSE, &now);
        for (const uint64_t *words = page; words < page + SEARCHED_WORDS; words++) {
            if (load_relaxed(&words[0]) == (uint64_t)now.tv_sec &&
                load_relaxed(&words[1]) == (uint64_t)now.tv_nsec)
                return words;
        }
    }
    return NULL;
}

static uint64_t measure_ticks_per_ms(void)
{
    struct stamp from = self.start, to = clock_stamp(tables.use_counter);
    uint64_t us = (to.monotonic_ns - from.monotonic_ns) / 1000;
    return (uint64_t)((unsigned __int128)(to.ticks - from.ticks) * 1000 / MAX(us, 1));
}

/* It would report the search as the program's error. */
static bool is_under_valgrind(void)
{
    const char *preloaded = getenv("LD_PRELOAD");
    return preloaded && strstr(preloaded, "/vgpreload_");
}

static bool find_clock(void)
{
    struct timespec period;
    uintptr_t page, end;
    if (is_under_valgrind() || !find_pages(&page, &end) ||
        clock_getres(CLOCK_REALTIME_COARSE, &period) < 0)
        return false;
    coarse.period_ns = (uint64_t)period.tv_nsec;
    coarse.ticks_per_ms = measure_ticks_per_ms();
    for (; page < end && !coarse.words; page += (uintptr_t)getpagesize()) {
        if (is_readable((const void *)page))
            coarse.words = search((const uint64_t *)page);
    }
    return coarse.words;
}

bool coarse_start(void)
{
    static enum {
        UNDECIDED,
        ALLOWED,
        REFUSED
    } permission;
    if (load_acquire(&permission) == UNDECIDED) {
        QUIET;
        bool is_wanted = !trace_is_wanted && self_switch("PERFD_THROTTLE", true);
        tables_lock();
        if (permission == UNDECIDED)
            store_release(&permission, is_wanted && find_clock() ? ALLOWED : REFUSED);
        tables_unlock();
    }
    return permission == ALLOWED;
}
