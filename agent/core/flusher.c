#include "agent/core/flusher.h"

#include <linux/futex.h>
#include <pthread.h>
#include <signal.h>
#include <sys/param.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "proto/clock.h"

#define STACK_SIZE ((size_t)256 << 10)
#define LONGEST_SLEEP_MS 1000

enum {
    STOPPED,
    RUNNING,
    STOPPING
};

static int state;
static pthread_t thread;
static void (*on_tick)(bool due);
static int64_t interval_ms;

static void *flush_until_stopped(void *unused)
{
    pthread_setname_np(pthread_self(), "perfd-flusher");
    int64_t due_at = 0;
    while (load_acquire(&state) == RUNNING) {
        bool due = clock_ms() >= due_at;
        if (due)
            due_at = clock_ms() + interval_ms;
        on_tick(due);
        int64_t sleep_ms = MAX(1, MIN(due_at - clock_ms(), LONGEST_SLEEP_MS));
        struct timespec sleep = {sleep_ms / 1000, sleep_ms % 1000 * 1000000};
        syscall(SYS_futex, &state, FUTEX_WAIT_PRIVATE, RUNNING, &sleep, NULL, 0);
    }
    return unused;
}

void flusher_start(void (*tick)(bool due), double interval_s)
{
    if (load_acquire(&state) != STOPPED)
        return;
    on_tick = tick;
    interval_ms = (int64_t)(interval_s * 1000);

    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    store_release(&state, RUNNING);
    pthread_attr_t small_stack;
    pthread_attr_init(&small_stack);
    pthread_attr_setstacksize(&small_stack, STACK_SIZE);
    /* Thread-local data comes out of the stack, and a program may have more than fits. */
    if (pthread_create(&thread, &small_stack, flush_until_stopped, NULL) != 0 &&
        pthread_create(&thread, NULL, flush_until_stopped, NULL) != 0)
        store_release(&state, STOPPED);
    pthread_attr_destroy(&small_stack);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
}

void flusher_stop(void)
{
    int running = RUNNING;
    if (!__atomic_compare_exchange_n(&state, &running, STOPPING, false, __ATOMIC_ACQ_REL,
                                     __ATOMIC_ACQUIRE))
        return;
    syscall(SYS_futex, &state, FUTEX_WAKE_PRIVATE, 1, NULL, NULL, 0);
    pthread_join(thread, NULL);
    store_release(&state, STOPPED);
}

void flusher_forget(void)
{
    state = STOPPED;
}
