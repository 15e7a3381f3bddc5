#include "collectd/service/manager.h"

#include <stdlib.h>

#ifdef HAVE_SYSTEMD
#include <systemd/sd-daemon.h>

int manager_take_socket(void)
{
    return sd_listen_fds(1) > 0 ? SD_LISTEN_FDS_START : -1;
}

void manager_tell(const char *news)
{
    sd_notify(0, news);
}

static uint64_t watchdog_us(void)
{
    uint64_t limit;
    return sd_watchdog_enabled(0, &limit) > 0 ? limit : 0;
}

#else

int manager_take_socket(void)
{
    return -1;
}

void manager_tell(const char *news)
{
    (void)news;
}

static uint64_t watchdog_us(void)
{
    return 0;
}

#endif

static void feed_watchdog(uv_timer_t *timer)
{
    (void)timer;
    manager_tell("WATCHDOG=1");
}

void manager_start(uv_loop_t *loop)
{
    static uv_timer_t watchdog;
    manager_tell("READY=1");
    uint64_t every_ms = watchdog_us() / 2000;
    if (every_ms) {
        uv_timer_init(loop, &watchdog);
        uv_timer_start(&watchdog, feed_watchdog, every_ms, every_ms);
    }
}

void manager_forget(void)
{
    unsetenv("NOTIFY_SOCKET");
    unsetenv("WATCHDOG_PID");
    unsetenv("WATCHDOG_USEC");
}
