#include "support/progress.h"

#include <inttypes.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/param.h>
#include <time.h>

#include "support/text.h"

#define QUIET_S 1.0
#define REDRAW_NS 100000000
#define BAR_WIDTH 24
#define WIPE "\r\033[K"

/* A thread draws, so that the bar moves during a long sort or a wait for a server too. */
static struct {
    pthread_mutex_t lock;
    atomic_bool is_open;
    bool is_drawn;
    double opened_s, hidden_s;
    const char *what; /* NULL between steps */
    uint64_t total;
    _Atomic uint64_t done;
} bar = {.lock = PTHREAD_MUTEX_INITIALIZER};

static double now_s(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

static bool is_in_background(void)
{
    pid_t foreground = tcgetpgrp(STDERR_FILENO);
    return foreground > 0 && foreground != getpgrp();
}

/* A line that wraps could not be wiped. */
static int room(void)
{
    struct winsize window;
    return ioctl(STDERR_FILENO, TIOCGWINSZ, &window) == 0 && window.ws_col ? window.ws_col - 1 : 79;
}

static void draw(void)
{
    char share[BAR_WIDTH + 64] = "", line[sizeof share + 96];
    uint64_t done = bar.done;
    if (bar.what && bar.total > 0) {
        double part = (double)MIN(done, bar.total) / (double)bar.total;
        char cells[BAR_WIDTH + 1] = "";
        memset(cells, '.', BAR_WIDTH);
        memset(cells, '#', (size_t)(part * BAR_WIDTH));
        snprintf(share, sizeof share, " [%s] %3d%%", cells, (int)(100 * part));
    } else if (bar.what && done > 0) {
        snprintf(share, sizeof share, ": %" PRIu64, done);
    }
    snprintf(line, sizeof line, "%.48s%s  %d s", bar.what ? bar.what : "Working", share,
             (int)(now_s() - bar.opened_s));
    dprintf(STDERR_FILENO, "\r%.*s\033[K", room(), line);
    bar.is_drawn = true;
}

static void *keep_drawing(void *unused)
{
    while (bar.is_open) {
        nanosleep(&(struct timespec){.tv_nsec = REDRAW_NS}, NULL);
        pthread_mutex_lock(&bar.lock);
        if (bar.is_open && now_s() - bar.hidden_s >= QUIET_S && !is_in_background())
            draw();
        pthread_mutex_unlock(&bar.lock);
    }
    return unused;
}

/* A child has no thread that draws, and may have been born with the lock taken. */
static void close_in_child(void)
{
    bar.is_open = false;
}

bool progress_open(void)
{
    const char *terminal = text_from_environment("TERM");
    if (!isatty(STDERR_FILENO) || (terminal && strcmp(terminal, "dumb") == 0))
        return false;
    bar.opened_s = bar.hidden_s = now_s();
    bar.is_open = true;
    pthread_atfork(NULL, NULL, close_in_child);

    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    pthread_t thread;
    if (pthread_create(&thread, NULL, keep_drawing, NULL) == 0)
        pthread_detach(thread);
    else
        bar.is_open = false;
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return bar.is_open;
}

static void set_step(const char *what, uint64_t total)
{
    pthread_mutex_lock(&bar.lock);
    bar.what = what;
    bar.total = total;
    bar.done = 0;
    pthread_mutex_unlock(&bar.lock);
}

struct progress progress_begin(const char *what, uint64_t total)
{
    struct progress step = {.is_shown = bar.is_open && !bar.what};
    if (step.is_shown)
        set_step(what, total);
    return step;
}

void progress_advance(const struct progress *step, uint64_t more)
{
    if (step->is_shown)
        bar.done += more;
}

void progress_end(struct progress *step)
{
    if (step->is_shown && bar.is_open)
        set_step(NULL, 0);
    step->is_shown = false;
}

static void wipe(bool for_good)
{
    if (!bar.is_open)
        return;
    KEEP_ERRNO;
    pthread_mutex_lock(&bar.lock);
    if (bar.is_drawn && !is_in_background())
        dprintf(STDERR_FILENO, WIPE);
    bar.is_drawn = false;
    bar.hidden_s = now_s();
    bar.is_open = !for_good;
    pthread_mutex_unlock(&bar.lock);
}

void progress_hide(void)
{
    wipe(false);
}

void progress_close(void)
{
    wipe(true);
}
