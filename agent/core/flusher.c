#include "agent/core/flusher.h"

#include <linux/futex.h>
#include <pthread.h>
#include <sys/param.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "agent/core/own_thread.h"
#include "proto/clock.h"

#define LONGEST_SLEEP_MS 1000

enum {
    STOPPED,
    RUNNING,
    STOPPING
};

static int state, wakings;
static pthread_t thread;
static struct flusher_work duties;
static int64_t interval_ms;

/* A node's ranks all send at one moment. That disturbs them once, and nearly halves the work of a
 * collector, which would otherwise wake with cold caches for each. */
static int64_t next_beat(int64_t now)
{
    return roundup(now + interval_ms / 2 + 1, interval_ms);
}

static void *flush_until_stopped(void *unused)
{
    own_thread_begin("perfd-flusher");
    int64_t due_at = 0, tick_at = 0;
    for (int seen; seen = load_acquire(&wakings), load_acquire(&state) == RUNNING;) {
        int64_t now = clock_ms();
        if (now >= tick_at) {
            bool due = now >= due_at;
            if (due)
                due_at = next_beat(now);
            tick_at = MIN(due_at, now + LONGEST_SLEEP_MS);
            duties.tick(due);
        }
        int beat_ms = duties.beat();
        int64_t sleep_ms = beat_ms ? beat_ms : MAX(1, tick_at - clock_ms());
        struct timespec sleep = {sleep_ms / 1000, sleep_ms % 1000 * 1000000};
        syscall(SYS_futex, &wakings, FUTEX_WAIT_PRIVATE, seen, &sleep, NULL, 0);
    }
    duties.end();
    own_thread_end();
    return unused;
}

void flusher_start(struct flusher_work work, double interval_s)
{
    if (load_acquire(&state) != STOPPED)
        return;
    duties = work;
    interval_ms = MAX(1, (int64_t)(interval_s * 1000));

    store_release(&state, RUNNING);
    if (!own_thread_start(&thread, flush_until_stopped))
        store_release(&state, STOPPED);
}

bool flusher_runs(void)
{
    return load_acquire(&state) == RUNNING;
}

void flusher_wake(void)
{
    __atomic_add_fetch(&wakings, 1, __ATOMIC_RELEASE);
    syscall(SYS_futex, &wakings, FUTEX_WAKE_PRIVATE, 1, NULL, NULL, 0);
}

void flusher_stop(void)
{
    int running = RUNNING;
    if (!__atomic_compare_exchange_n(&state, &running, STOPPING, false, __ATOMIC_ACQ_REL,
                                     __ATOMIC_ACQUIRE))
        return;
    flusher_wake();
    pthread_join(thread, NULL);
    store_release(&state, STOPPED);
}

void flusher_forget(void)
{
    state = STOPPED;
}
